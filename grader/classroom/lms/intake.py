"""Turning a class download into a list of students and what each handed in."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from grader.classroom.lms.entries import open_download
from grader.classroom.lms.feedback import can_hold_feedback
from grader.classroom.lms.file_names import Lms, Part
from grader.classroom.lms.lateness import HandIn
from grader.classroom.lms.layouts import Download
from grader.course import Course
from grader.errors import KitError
from grader.storage import checksum
from grader.submissions.files import Upload
from grader.text import listing, printable

# What Canvas adds to a file name that the student has used before, and a browser before that.
_RESUBMITTED = re.compile(r"(-\d{1,2}|-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})?(?=\.\w+$)")
_REPEAT = re.compile(rf"([ _]?\(\d+\)|__\d+_)?{_RESUBMITTED.pattern}")
# The last choice is the form of a made-up stem, which no id may take for itself.
_UNSAFE_STEM = re.compile(
    r'(?i)[<>:"/\\|?*]|^[. ]|[. ]$|^$|^(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\.|$)|~[0-9a-f]{12}$'
)
_MAX_STEM_BYTES = 200
# For want of a gradebook, which would tell groups from people for certain.
_GROUP_NAME = re.compile(r"(group|team|_)\d+$")


class Student(NamedTuple):
    id: str
    name: str
    file_stem: str
    uploads: tuple[Upload, ...]
    hand_in: HandIn = HandIn()
    notes: tuple[str, ...] = ()
    # Why this student is not graded, if that is known without reading the files.
    problem: str = ""
    # Whose numbering `id` is in: a Moodle number must never be looked up among Canvas's.
    lms: Lms = ""
    # The file's name in feedback.zip. Empty if the LMS would not take one back.
    feedback_name: str = ""
    # Of a Moodle group: each member's id and name in the worksheet.
    members: tuple[tuple[str, str], ...] = ()

    @property
    def label(self) -> str:
        """Names are not unique."""
        shown = printable(self.id)
        return shown if self.name == shown else f"{self.name} ({shown})"


class Roster(NamedTuple):
    students: list[Student]
    notes: list[str]


def find_students(
    download: Path,
    course: Course,
    output: Path | None = None,
    layout: str | None = None,
    canvas_names: Mapping[str, str] | None = None,
) -> Roster:
    """`output` is the results folder. `canvas_names` are a gradebook's, for doubtful file names."""
    notes: list[str] = []
    output = output and output.resolve()
    with open_download(download) as root:
        try:
            parts = Download(root, course, output, layout, canvas_names or {}, notes).parts()
            if not parts:
                raise KitError(" ".join(["it holds no submissions.", *notes[-1:]]))
        except KitError as error:
            raise KitError(f"{printable(str(download))}: {error}") from error
    parts_of: defaultdict[str, list[Part]] = defaultdict(list)
    for part in parts:
        # A file name need not be valid text, but an id is written to text files.
        parts_of[part.id.encode(errors="backslashreplace").decode()].append(part)
    spellings = Counter(map(_folded, parts_of))
    students = [
        _student(id, _file_stem(id, spellings[_folded(id)] > 1), parts_of[id], course)
        for id in sorted(parts_of, key=lambda id: (_folded(id), id))
    ]
    groups = [s for s in students if s.lms == "canvas" and _GROUP_NAME.search(s.name)]
    if groups and not canvas_names:
        notes.append(groups_note([f"{s.name} to user {s.id}" for s in groups]))
    return Roster(students, notes)


def groups_note(groups: list[str]) -> str:
    return (
        f"Canvas names one member of a group, so the work of a group is credited to that member: "
        f"{listing(groups)}. The other members have no mark here."
    )


def _student(id: str, file_stem: str, parts: list[Part], course: Course) -> Student:
    first = parts[0]
    code = [part for part in parts if part.may_hold_code]
    problem = first.problem
    notes: list[str] = []
    if len(code) > 1 and not all(part.lms and part.file for part in code):
        rivals = listing(printable(part.entry.name) for part in code)
        problem = f"{rivals} are rival submissions of one student. Keep one of them."
    elif first.lms == "canvas":
        parts = _newest_versions(parts, course, notes)
    uploads = () if problem else tuple(u for p in parts for u in p.entry.uploads(p.file))
    # The latest upload is sure to belong to the submission that Canvas holds now.
    latest_first = sorted(parts, key=lambda part: -part.attachment)
    back = next((p.feedback_name for p in latest_first if can_hold_feedback(p.feedback_name)), "")
    hand_in = max((part.hand_in for part in parts), key=lambda each: bool(each.late))
    name = printable(first.name)
    return Student(id, name, file_stem, uploads, hand_in, tuple(notes), problem, first.lms, back)


def _newest_versions(parts: list[Part], course: Course, notes: list[str]) -> list[Part]:
    # A folder that shares a zip's attachment id is the instructor's unpacked copy of it.
    zipped = {part.attachment for part in parts if part.file.lower().endswith(".zip")}
    versions: defaultdict[str, list[Part]] = defaultdict(list)
    for part in sorted(parts, key=lambda part: part.attachment):
        if part.entry.kind != "folder" or part.attachment not in zipped:
            versions[_REPEAT.sub("", part.file).lower()].append(part)
    kept = []
    for *older, newest in versions.values():
        shown, original = printable(newest.file), _REPEAT.sub("", newest.file)
        is_helper = original.endswith(".py") and original[:-3].lower() not in course.modules
        if is_helper and older and older[0].file != original:
            # part-1.py and part-2.py may be two halves. What they define will tell.
            kept += [*older, newest]
            continue
        # Of two files on the student's own disk, either may be the finished one.
        latest = {_RESUBMITTED.sub("", part.file).lower(): part for part in [*older, newest]}
        spares = [part for part in latest.values() if part is not newest]
        kept += [part._replace(file=f"old/{part.file}") for part in spares]
        if replaced := [part for part in older if part not in spares]:
            earlier = listing(printable(part.file) for part in replaced)
            notes.append(f"{shown} is the latest upload, and was used in place of {earlier}.")
        if is_helper and original != newest.file:
            # Nothing could import helpers-1.py.
            notes.append(f"{shown} was read as {printable(original)}.")
            newest = newest._replace(file=original)
        kept.append(newest)
    return kept


def _folded(id: str) -> str:
    """Equal for names that macOS or Windows takes for the same file."""
    return unicodedata.normalize("NFC", id.upper().casefold())


def _file_stem(id: str, has_twin: bool) -> str:
    is_safe = id.isprintable() and len(id.encode()) <= _MAX_STEM_BYTES
    if is_safe and not _UNSAFE_STEM.search(id) and (not has_twin or id == _folded(id)):
        return id
    readable = re.sub(r"[^\w-]", "_", id)[:40]
    return f"{readable}~{checksum(id.encode())[:12]}"
