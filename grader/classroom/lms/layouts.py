"""Finding the class in a download, and which layout it has."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.classroom.lms.entries import Entry
from grader.classroom.lms.file_names import Part, canvas_parts, moodle_part
from grader.classroom.lms.lateness import Deadlines
from grader.course import Course
from grader.errors import KitError
from grader.submissions import archives
from grader.submissions.files import CODE_SUFFIX, MAX_FOLDER_DEPTH, is_clutter
from grader.text import listing, printable

_CODE = re.compile(rf"(?i){CODE_SUFFIX.pattern}|({'|'.join(map(re.escape, archives.SUFFIXES))})$")
# Cannot be graded, but somebody handed it in.
_DOCUMENT = re.compile(r"(?i)\.(pdf|docx?|odt|rtf|html?|png|jpe?g|rar|7z|tar\.\w+)$")
_LMS_NAMES = {"canvas": "NAME_USERID_ATTACHMENTID_FILE", "moodle": "NAME_ID_assignsubmission_file"}


@dataclass
class Download:
    root: Entry
    course: Course
    # The results folder, which is no student even if it is inside the download.
    output: Path | None
    # None leaves it to be guessed, from most of the class so that no one student can change it.
    layout: str | None
    canvas_names: Mapping[str, str]
    # What belongs to nobody is added here.
    notes: list[str]

    def parts(self) -> list[Part]:
        """Every part of every submission."""
        *above, folder = self._way_to_class()
        entries = self._entries(folder)
        if above:
            self.notes.append(f"The class was read from the folder {printable(folder.name)}.")
        if not self.layout and self._is_one_submission(entries):
            raise KitError(
                "it is one submission, not a class. Use `grade run` for it, or else --layout plain."
            )
        if self.layout == "nbgrader" or self._looks_like_nbgrader(folder):
            return self._nbgrader_parts(entries, above[-1] if above else folder.parent())
        named = self._lms_parts(entries)
        if self.layout in _LMS_NAMES and not any(named):
            raise KitError(f"nothing in it is named {_LMS_NAMES[self.layout]}. Check --layout.")
        if not self.layout:
            named = _if_convincing(named, entries)
        parts = [part or _plain_part(entry) for part, entry in zip(named, entries, strict=True)]
        self.notes += [_passed_over(e) for e, part in zip(entries, parts, strict=True) if not part]
        return list(filter(None, parts))

    def _entries(self, folder: Entry) -> list[Entry]:
        return [entry for entry in folder.children if entry.path != self.output]

    def _lms_parts(self, entries: list[Entry]) -> list[Part | None]:
        """One LMS for the whole class, or a file could be named so as to pass for another's."""
        readings: list[list[Part | None]] = [[None] * len(entries)]
        if self.layout in (None, "moodle"):
            readings.append(list(map(moodle_part, entries)))
        if self.layout in (None, "canvas"):
            readings.append(canvas_parts(entries, self.canvas_names))
        return max(readings, key=lambda parts: sum(map(bool, parts)))

    def _is_ours(self, entry: Entry) -> bool:
        names = "|".join(map(re.escape, (*self.course.modules, self.course.name, "exercises")))
        return bool(re.fullmatch(rf"(?i)({names})[-\d ()]*(\.\w+)?", entry.name))

    def _is_one_submission(self, entries: list[Entry]) -> bool:
        with_code = _with_code(entries)
        return 2 * sum(map(self._is_ours, with_code)) >= len(with_code) > 0

    def _way_to_class(self) -> list[Entry]:
        """Go down through wrappers, but not into the folder of a class's only student."""
        best = way = [self.root]
        if self.layout == "plain" and self.root.members is None:
            return way
        for _ in range(MAX_FOLDER_DEPTH):
            entries = self._entries(way[-1])
            submitted = way[-1].child("submitted", "folder")
            if submitted and (self.layout == "nbgrader" or self._looks_like_nbgrader(submitted)):
                return [*way, submitted]
            if not (submitted or self.layout) and way[-1].child("nbgrader_config.py", "file"):
                raise KitError("it is an nbgrader course, but has no submitted/ folder of its own.")
            if any(self._lms_parts(entries)) or self._looks_like_nbgrader(way[-1]):
                return way
            if self._is_one_submission(entries) and len(_with_code(entries)) > 1:
                break
            inside = [entry for entry in entries if _plain_part(entry)]
            if len(with_code := _with_code(inside)) == 1 and self._holds_students(with_code[0]):
                inside = with_code  # A roster or a brief beside the class's folder is no student.
            if len(inside) != 1 or inside[0].kind != "folder":
                return way if len(_with_code(inside)) > 1 else best
            way = [*way, inside[0]]
            if inside[0].name.lower() in (self.root.name.lower(), "submissions", "submitted"):
                best = way
        return best

    def _holds_students(self, folder: Entry) -> bool:
        return len(_with_code(folder.children)) > 1 and not self._is_one_submission(folder.children)

    def _looks_like_nbgrader(self, folder: Entry) -> bool:
        if self.layout not in (None, "nbgrader"):
            return False
        students = [entry.children for entry in _with_code(folder.children)]
        if folder.name == "submitted":
            nested = [all(e.kind != "file" for e in _with_code(work)) for work in students if work]
            return 2 * sum(nested) >= len(students)
        stamped = sum(any(e.child("timestamp.txt", "file") for e in work) for work in students)
        return 2 * stamped > len(students)

    def _nbgrader_parts(self, entries: list[Entry], course_folder: Entry | None) -> list[Part]:
        self.notes += [_passed_over(entry) for entry in entries if not _plain_part(entry)]
        students = list(filter(None, map(_plain_part, entries)))
        assignment = self._assignment([e for part in students for e in part.entry.children])
        database = course_folder.child("gradebook.db", "file") if course_folder else None
        deadlines = Deadlines(database, assignment, self.notes)
        missing = f"has no {printable(assignment)} folder"
        parts = []
        for part in students:
            work = part.entry.children
            ours = [e for e in work if e.name.lower() == assignment.lower() and e.kind != "file"]
            if ours or part.entry.kind != "folder":
                for entry in ours or [part.entry]:
                    hand_in = deadlines.hand_in(part.id, entry)
                    parts.append(part._replace(entry=entry, hand_in=hand_in))
            elif work and all(entry.kind == "folder" for entry in work):
                self.notes.append(f"{printable(part.id)} {missing}, only other assignments.")
            else:
                parts.append(part._replace(problem=f"{printable(part.id)} {missing}."))
        return parts

    def _assignment(self, work: list[Entry]) -> str:
        """The usual name, or else that of the one assignment that holds this course's files."""
        folders, usual = [entry for entry in work if entry.kind == "folder"], self.course.name
        names = Counter(folder.name for folder in folders)
        if spellings := [name for name, _ in names.most_common() if name.lower() == usual.lower()]:
            return spellings[0]
        ours = {folder.name for folder in folders if any(map(self._is_ours, folder.children))}
        if self.layout and not names:
            raise KitError(f"nothing in it is named STUDENT/{usual}. Check --layout.")
        if names and len(ours) != 1:
            found = printable(listing(sorted(names)))
            raise KitError(f"cannot tell that one of its assignments ({found}) is {usual}.")
        return ours.pop() if ours else usual


def _if_convincing(named: list[Part | None], entries: list[Entry]) -> list[Part | None]:
    if 2 * sum(map(bool, named)) < len(_with_code(entries)):
        return [None] * len(entries)
    # ann_2026_10_hw.py and bob_2026_10_hw.py only look like Canvas: one id, but two names.
    names = Counter(id for id, _ in {(p.id, p.name) for p in named if p and p.lms == "canvas"})
    return [None if part and names[part.id] > 1 else part for part in named]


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


def _with_code(entries: list[Entry]) -> list[Entry]:
    return [e for e in entries if (part := _plain_part(e)) and part.may_hold_code]
