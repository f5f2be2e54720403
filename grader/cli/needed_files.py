"""Which of a student's files hold the answers that count, and what those import and open."""

import re
from collections.abc import Iterator
from pathlib import Path

from grader.course import Course
from grader.results import ExerciseResult, Report
from grader.submissions import choice
from grader.submissions.files import Files
from grader.submissions.notebook import written_files
from grader.submissions.others import data_files
from grader.submissions.reader import Submission, source_files
from grader.submissions.sources import SourceFile
from grader.submissions.written import written_answers
from grader.text import printable

# An import, or a quoted name, which may be imported or opened by a call.
_MENTION = re.compile(r"""\b(?:from|import)\b(?:\\\n|[^\n(#])*(?:\([^)]*)?|["'][\w./\\-]+["']""")


class NeededFiles:
    def __init__(self, gathered: Files, whole: Submission, course: Course) -> None:
        self._gathered, self._whole, self._course = gathered, whole, course
        found = choice.without_solutions(source_files(gathered, course))
        self._code, _ = choice.readable(found, gathered.damaged, course)
        self._with_answers = choice.ranked(self._code, course)

    def selections(self, due: Report) -> Iterator[dict[str, str]]:
        """From the fewest files that should do, to all that the grader reads."""
        counted = self._counted(due)
        yield self._with_needs(counted, is_generous=False)
        yield self._with_needs(counted, is_generous=True)
        everything = dict.fromkeys(self._code, "kept, since the score may depend on it") | counted
        yield self._with_needs(everything, is_generous=True)

    def _counted(self, due: Report) -> dict[SourceFile, str]:
        ids: dict[SourceFile, list[str]] = {}
        for result in due.exercises:
            if result.status != "not_started" and (file := self._holder(result)):
                ids.setdefault(file, []).append(result.id)
        counted = {
            file: f"the answer to {of[0]}" if len(of) == 1 else f"{len(of)} answers"
            for file, of in ids.items()
        }
        for result in due.exercises:
            for file in self._undecided(result, due):
                counted.setdefault(file, f"another {result.id}, which cannot be checked yet")
        # Without its stubs, a module that is not started would be reported as missing.
        for module, main in self._whole.files.items():
            if not any(module in file.modules or module == file.module for file in counted):
                counted[next(f for f in self._code if f.name == main.name)] = "no answer yet"
        return counted

    def _undecided(self, result: ExerciseResult, due: Report) -> list[SourceFile]:
        """Other versions that may earn marks once the instructor's grader mends what they call."""
        needs = self._course.catalogue[result.id].needs
        if self._course.has_keys or not (
            result.needs_work and any(e.needs_work and e.id in needs for e in due.exercises)
        ):
            return []
        definition = re.compile(rf"(?m)^def {result.id}\(.*(?:\n(?:[ \t)].*)?$)*")
        return [
            file
            for file in self._with_answers
            if result.id in file.attempted
            and any(text.strip() not in result.answer for text in definition.findall(file.code))
        ]

    def _holder(self, result: ExerciseResult) -> SourceFile | None:
        for file in self._with_answers if result.is_written else ():
            written = written_answers(file.cells, self._course) if file.is_notebook else ()
            if any(name == result.id for name, _, _ in written):
                return file
        labelled = (
            f for f in self._code if result.location.startswith((f"{f.label}:", f"{f.label}, "))
        )
        return next(labelled, None)

    def _with_needs(self, counted: dict[SourceFile, str], is_generous: bool) -> dict[str, str]:
        """By name, with what they import and open. Generously, with all that they may mean."""
        taken, to_follow = dict(counted), list(counted)
        for user in to_follow:
            for file in self._used_by(user):
                is_copy = file in self._with_answers and any(
                    file.original == other.original for other in counted
                )
                if file not in taken and (is_generous or not is_copy):
                    taken[file] = f"used by {printable(user.path.name)}"
                    to_follow.append(file)
        code = "\n".join(file.code for file in taken)
        named = {
            name: "data"
            for name in data_files(self._gathered.others, code)[0]
            if name in self._whole.program.data and (is_generous or Path(name).suffix in code)
        }
        named |= {file.name: why for file, why in taken.items()}
        # What a notebook's cell writes comes with the notebook.
        for notebook in (file for file in self._code if file.is_notebook):
            for written in (str(notebook.path.parent / n) for n in written_files(notebook.cells)):
                if written not in self._gathered.contents and named.pop(written, ""):
                    named.setdefault(notebook.name, f"writes {printable(written)}")
        return dict(sorted(named.items()))

    def _used_by(self, user: SourceFile) -> Iterator[SourceFile]:
        words = {*re.findall(r"\w+", " ".join(_MENTION.findall(user.code)))}
        meant: dict[str, list[SourceFile]] = {}
        for file in self._code:
            name = file.path.parent.name if file.stem == "__init__" else file.stem
            for word in words.intersection([name, file.original]):
                meant.setdefault(word, []).append(file)
        for word, files in meant.items():
            exact = [file for file in files if word in (file.stem, file.path.parent.name)]
            beside = [file for file in exact if file.path.parent == user.path.parent]
            in_named = [file for file in exact if file.path.parent.name in words]
            yield from beside + in_named or exact or files

    def left_out(self, taken: dict[str, str]) -> dict[str, list[str]]:
        spare = [file for file in self._with_answers if file.name not in taken]
        names = [*self._gathered.contents, *(file.name for file in self._gathered.others)]
        return {
            "Other versions, with no answer that counts": [f.name for f in spare if f.attempted],
            "Not started": [file.name for file in spare if not file.attempted],
            "Not used by your answers": sorted({*names} - {*taken, *(f.name for f in spare)}),
        }
