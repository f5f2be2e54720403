"""Telling whose each file of a download is, from the way that LMSs and people lay them out."""

import re
from collections import Counter
from pathlib import Path
from typing import Literal, NamedTuple

from grader.classroom.lms.entries import Entry
from grader.course import Course
from grader.errors import KitError
from grader.submissions.files import MAX_FOLDER_DEPTH, is_clutter
from grader.text import listing, printable

Lms = Literal["", "canvas", "moodle"]

_CANVAS = re.compile(
    r"(?:(?=(?:LATE_)?anon_)|(?P<name>.*?)_)(?P<late>LATE_|late_)?(?P<id>\d+|anon_[A-Za-z0-9]+)_"
    r"(?:(?P<attachment>[1-9]\d{0,19})_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
_MOODLE = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)_?(?P<file>.*)"
)
_CODE = re.compile(r"(?i)\.(py|ipynb|zip)$")
# Cannot be graded, but somebody handed it in.
_DOCUMENT = re.compile(r"(?i)\.(pdf|docx?|odt|rtf|html?|png|jpe?g|rar|7z|tgz|tar(\.\w+)?)$")


class Part(NamedTuple):
    """A file or folder of the download, and whose it is."""

    id: str
    name: str
    entry: Entry
    # What the student called it. Empty for a folder that is the whole submission.
    file: str = ""
    lms: Lms = ""
    late: bool = False
    attachment: int = 0
    may_hold_code: bool = True
    problem: str = ""


def find_parts(
    root: Entry, course: Course, output: Path | None, notes: list[str], layout: str | None
) -> list[Part]:
    """Every part of every submission. What belongs to nobody is added to `notes`."""
    folder = _class_folder(root, course, output)
    entries = _entries(folder, output)
    if folder is not root:
        notes.append(f"The class was read from the folder {printable(folder.name)}.")
    if not layout and _is_one_submission(entries, course):
        raise KitError("it is one submission, not a class. Use `grade run` for it.")
    if layout == "nbgrader" or (not layout and _is_nbgrader_tree(folder)):
        return _nbgrader_parts(entries, course, notes)
    # One LMS for the whole class, or a file could be named so as to pass for another student's.
    lms_part = max(_moodle_part, _canvas_part, key=lambda read: sum(map(bool, map(read, entries))))
    is_download = 2 * sum(map(bool, map(lms_part, entries))) >= len(_with_code(entries))
    if layout:
        lms_part, is_download = (
            _canvas_part if layout == "canvas" else _moodle_part,
            layout != "plain",
        )
    parts = [(e, (lms_part(e) if is_download else None) or _plain_part(e)) for e in entries]
    notes += [_passed_over(entry) for entry, part in parts if part is None]
    found = [part for _, part in parts if part]
    # ann_2026_10_hw.py and bob_2026_10_hw.py only look like Canvas: one id, but two names.
    names_of_id = Counter(id for id, _ in {(p.id, p.name) for p in found if p.lms == "canvas"})
    return [
        _plain_part(part.entry) or part if part.lms and names_of_id[part.id] > 1 else part
        for part in found
    ]


def _moodle_part(entry: Entry) -> Part | None:
    if match := _MOODLE.fullmatch(entry.name):
        name, id, plugin, file = match.groups()
        has_files = plugin == "file"
        file = file or ("" if has_files else plugin)
        return Part(id or name, name, entry, file, "moodle", may_hold_code=has_files)
    return None


def _canvas_part(entry: Entry) -> Part | None:
    if match := _CANVAS.fullmatch(entry.name):
        name, late, id, attachment, file = match.groups()
        return Part(id, name or id, entry, file, "canvas", bool(late), int(attachment or 0))
    return None


def _plain_part(entry: Entry) -> Part | None:
    if is_clutter(entry.name) or entry.name == "submissions.zip":
        return None
    code = _CODE.search(entry.name)
    if entry.kind != "folder" and (suffix := code or _DOCUMENT.search(entry.name)):
        stem = entry.name[: suffix.start()]
        return Part(stem, stem, entry, entry.name, may_hold_code=bool(code))
    return None if entry.kind == "file" else Part(entry.name, entry.name, entry)


def _passed_over(entry: Entry) -> str:
    return f"{printable(entry.name)} is not a submission, and was passed over."


def _entries(folder: Entry, output: Path | None) -> list[Entry]:
    return [entry for entry in folder.children() if entry.path != output]


def _with_code(entries: list[Entry]) -> list[Entry]:
    return [e for e in entries if (part := _plain_part(e)) and part.may_hold_code]


def _is_ours(entry: Entry, course: Course) -> bool:
    names = "|".join(map(re.escape, (*course.modules, course.name, "exercises")))
    return bool(re.fullmatch(rf"(?i)({names})[-\d ()]*(\.\w+)?", entry.name))


def _is_one_submission(entries: list[Entry], course: Course) -> bool:
    named_by_kit = sum(_is_ours(entry, course) for entry in _with_code(entries))
    return named_by_kit > 0 and 2 * named_by_kit >= len(_with_code(entries))


def _class_folder(root: Entry, course: Course, output: Path | None) -> Entry:
    """Go down through wrappers, but not into the folder of a class's only student."""
    best = folder = root
    for _ in range(MAX_FOLDER_DEPTH):
        entries = _entries(folder, output)
        submitted = next((e for e in entries if e.name == "submitted" and e.kind == "folder"), None)
        if submitted and _is_nbgrader_tree(submitted):
            return submitted
        if not submitted and any(entry.name == "nbgrader_config.py" for entry in entries):
            raise KitError("it is an nbgrader course, but has no submitted/ folder of its own.")
        if any(_moodle_part(e) or _canvas_part(e) for e in entries) or _is_nbgrader_tree(folder):
            return folder
        if _is_one_submission(entries, course) and len(_with_code(entries)) > 1:
            break
        inside = [entry for entry in entries if _plain_part(entry)]
        if len(with_code := _with_code(inside)) == 1 and _holds_students(with_code[0], course):
            inside = with_code  # A roster or a brief beside the class's folder is no student.
        if len(inside) != 1 or inside[0].kind != "folder":
            return folder if len(_with_code(inside)) > 1 else best
        folder = inside[0]
        if folder.name.lower() in (root.name.lower(), "submissions", "submitted"):
            best = folder
    return best


def _holds_students(folder: Entry, course: Course) -> bool:
    entries = folder.children()
    return len(_with_code(entries)) > 1 and not _is_one_submission(entries, course)


def _is_nbgrader_tree(folder: Entry) -> bool:
    """Judged on most of the class, so that no one student's files can change the layout."""
    students = [entry.children() for entry in _with_code(folder.children())]
    if folder.name == "submitted":
        nested = [all(e.kind != "file" for e in _with_code(work)) for work in students if work]
        return 2 * sum(nested) >= len(students)
    stamped = sum(
        any(file.name == "timestamp.txt" for assignment in work for file in assignment.children())
        for work in students
    )
    return 2 * stamped > len(students)


def _nbgrader_parts(entries: list[Entry], course: Course, notes: list[str]) -> list[Part]:
    notes += [_passed_over(entry) for entry in entries if not _plain_part(entry)]
    students = [(part, part.entry.children()) for part in filter(None, map(_plain_part, entries))]
    assignment = _our_assignment(
        [e for _, work in students for e in work if e.kind == "folder"], course
    )
    missing = f"has no {printable(assignment)} folder"
    parts = []
    for part, work in students:
        ours = [e for e in work if e.name.lower() == assignment.lower() and e.kind != "file"]
        if ours or part.entry.kind != "folder":
            parts += [part._replace(entry=entry) for entry in ours or [part.entry]]
        elif work and all(entry.kind == "folder" for entry in work):
            notes.append(f"{printable(part.id)} {missing}, only other assignments.")
        else:
            parts.append(part._replace(problem=f"{printable(part.id)} {missing}."))
    return parts


def _our_assignment(folders: list[Entry], course: Course) -> str:
    """The usual name, or else that of the one assignment that holds this kit's files."""
    names = sorted({folder.name for folder in folders})
    if not names or course.name in map(str.lower, names):
        return course.name
    ours = {f.name for f in folders if any(_is_ours(e, course) for e in f.children())}
    if len(ours) != 1:
        found = printable(listing(names))
        raise KitError(f"cannot tell that one of its assignments ({found}) is {course.name}.")
    return ours.pop()
