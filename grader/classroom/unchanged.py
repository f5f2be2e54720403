"""Passing over students for whom nothing has changed since the last run, not even a file's time.

This only saves reading their work and writing their reports. A student who is not known here is
still not graded again while the code is the same.
"""

import os
import pickle
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from grader.classroom.lms.intake import Student
from grader.classroom.student_task import StudentResult, StudentTask
from grader.storage import OWNER_ONLY, digest, write_whole
from grader.submissions.files import is_clutter


class LastResults:
    def __init__(self, task: StudentTask, students: list[Student]) -> None:
        self._store, course = task.store, task.grader.course
        # It covers the kit's code, so no other version's classes are unpickled.
        self._rules = digest(task.rules, course.late, course.own_files).encode()
        # Taken before any work is read, so that a change during this run is seen by the next.
        self._inputs = {
            s.id: digest(s, task.decisions.get(s.id), _stamps(_handed_in(s))) for s in students
        }
        self._stamped: dict[str, tuple[object, StudentResult]] = {}
        with suppress(Exception), self._store.results_copy.open("rb") as file:
            if file.read(len(self._rules)) == self._rules:
                self._stamped = pickle.load(file)
        self._stamped = {
            s.id: entry
            for s in students
            if (entry := self._stamped.get(s.id)) and entry[0] == self._stamp(s)
        }

    def still_current(self) -> dict[str, StudentResult]:
        return {id: result for id, (_, result) in self._stamped.items()}

    def add(self, result: StudentResult) -> None:
        """Work that was not graded is always tried again."""
        if result.mark.automatic is not None:
            kept = result._replace(was_kept=True, file_notes=[])
            self._stamped[result.student.id] = (self._stamp(result.student), kept)

    def save(self) -> None:
        content = self._rules + pickle.dumps(self._stamped)
        write_whole(self._store.results_copy, content, self._store.staging, OWNER_ONLY)

    def _stamp(self, student: Student) -> object:
        reports = (self._store.report(student.file_stem, suffix) for suffix in ("html", "json"))
        return self._inputs[student.id], _stamps(reports)


def _handed_in(student: Student) -> Iterator[Path]:
    for upload in student.uploads:
        yield upload.path
        if not upload.path.is_symlink():
            for parent, folders, files in os.walk(upload.path):
                folders[:] = sorted(name for name in folders if not is_clutter(name))
                yield from (Path(parent, name) for name in (*folders, *sorted(files)))


def _stamps(paths: Iterable[Path]) -> list[tuple[int, int, int, int]]:
    """Copying tools keep a file's mtime, but cannot keep its ctime."""
    stamps = []
    for path in paths:
        with suppress(OSError):
            about = path.stat()
            stamps.append((about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns))
    return stamps
