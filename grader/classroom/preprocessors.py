"""What a released nbgrader_config.py names, for nbgrader's own commands and formgrader.

Each takes the place of a part of nbgrader, and is that part for any notebook but the kit's.
"""

import tempfile
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.exporters import HTMLExporter
from nbgrader import api, preprocessors
from nbgrader.converters import NbGraderException
from nbgrader.plugins import CsvExportPlugin
from traitlets import Bool

from grader.classroom.nbgrader.assignment import (
    Assignment,
    feedback_name,
    private_mode,
    submitted_folder,
)
from grader.classroom.nbgrader.autograde import some_of
from grader.classroom.nbgrader.feedback_summary import with_summary
from grader.classroom.nbgrader.gradebook import Gradebook, is_kit_notebook
from grader.classroom.nbgrader.graded_notebook import FOR_MARKERS
from grader.classroom.nbgrader.staging import grade_folder
from grader.classroom.nbgrader.terms import settle
from grader.classroom.worker_grader import WorkerGrader
from grader.errors import KitError, Unreadable


def _our_notebook(gradebook: Any, about: dict[str, str]) -> Any:
    """Asked of the gradebook, so that no edit to a notebook can get it run unconfined."""
    notebook = gradebook.find_notebook(about["notebook"], about["assignment"])
    return notebook if is_kit_notebook(notebook) else None


def _open(converter: Any) -> Any:
    return api.Gradebook(converter.coursedir.db_url, converter.coursedir.course_id)


def _skip(exporter: Any, *kinds: Any) -> None:
    """For this notebook only, as nbgrader makes its steps anew for each."""
    for step in exporter._preprocessors:
        if isinstance(step, kinds):
            step.enabled = False


class GradeConfined(preprocessors.ClearOutput):  # type: ignore[misc]
    """Grades and records, exactly as `grade autograde` does."""

    unconfined = Bool(False, help="Grade even where code cannot be confined.").tag(config=True)

    def __call__(self, nb: Any, resources: Any) -> Any:
        """Even under --no-execute, which would take the marks from the student's own outputs."""
        about, converter = resources["nbgrader"], self.parent.parent
        with _open(converter) as gradebook:
            if not (notebook := _our_notebook(gradebook, about)):
                return super().__call__(nb, resources)
            try:
                graded = self._grade(
                    Assignment(converter, gradebook.db, notebook), about["student"]
                )
            except KitError as error:
                raise NbGraderException(f"Not graded: {error}") from None
        # The cells are the released ones already, with the points now in force.
        _skip(self.parent, preprocessors.OverwriteCells)
        return nbformat.from_dict(graded), resources  # type: ignore[no-untyped-call]

    def _grade(self, assignment: Assignment, student: str) -> dict[str, Any]:
        terms, gradebook = settle(assignment), assignment.gradebook
        grader = WorkerGrader(terms.course, terms.seed, self.unconfined, (assignment.root,))
        assignment.withdraw_feedback(student)
        try:
            graded, marks = grade_folder(
                assignment.released, grader, student, assignment.path("submitted", student)
            )
        except Unreadable as error:
            gradebook.record({student: str(error)}, {})
            gradebook.commit()
            raise
        gradebook.record({student: marks}, {})
        gradebook.penalise(terms.late_policy, [student])
        gradebook.commit()
        for note in (*terms.notes, *marks.flags):
            self.log.warning("%s", note)
        return graded


class ExecuteOthers(preprocessors.Execute):  # type: ignore[misc]
    def __call__(self, nb: Any, resources: Any) -> Any:
        with _open(self.parent.parent) as gradebook:
            is_ours = bool(_our_notebook(gradebook, resources["nbgrader"]))
        if not is_ours:
            return super().__call__(nb, resources)
        _skip(self.parent, preprocessors.SaveAutoGrades, preprocessors.AssignLatePenalties)
        return nb, resources


class Feedback(HTMLExporter):
    """Current penalties, a summary by exercise, and a page that a renamed notebook can fetch."""

    parent: Any

    def from_notebook_node(self, nb: Any, resources: Any = None, **options: Any) -> Any:
        about, converter = resources["nbgrader"], self.parent
        student = about["student"]
        with _open(converter) as opened:
            if not (notebook := _our_notebook(opened, about)):
                return super().from_notebook_node(nb, resources, **options)
            gradebook = Gradebook(opened.db, notebook)
            gradebook.refresh([student])
            unmarked = gradebook.unmarked_cells(student)
        nb.cells = [cell for cell in nb.cells if FOR_MARKERS not in cell.metadata.get("tags", ())]
        page, resources = super().from_notebook_node(nb, resources, **options)
        penalty = resources["nbgrader"].get("late_penalty", 0)
        page = with_summary(page, self._scored.cells, penalty, unmarked)
        name = feedback_name(converter.coursedir, student, about["assignment"], about["notebook"])
        # A page that the student handed in has been copied here, read-only.
        folder = Path(converter._format_dest(about["assignment"], student))
        for stem in (name, about["notebook"]):
            (folder / f"{stem}.html").unlink(missing_ok=True)
        if name != about["notebook"]:
            resources.setdefault("outputs", {})[f"{name}.html"] = page.encode()
        return page, resources

    def _preprocess(self, nb: Any, resources: Any) -> Any:
        self._scored, resources = super()._preprocess(nb, resources)  # type: ignore[no-untyped-call]
        return self._scored, resources


class Export(CsvExportPlugin):  # type: ignore[misc]
    """Work that was not graded, or that waits for a marker, has an empty score and not a zero."""

    to: str

    def export(self, gradebook: Any) -> None:
        unfinished: set[tuple[str, str]] = set()
        for assignment in gradebook.assignments:
            if not self.assignment or assignment.name in map(str, self.assignment):
                for notebook in filter(is_kit_notebook, assignment.notebooks):
                    students = self._unfinished(gradebook, notebook)
                    unfinished |= {(assignment.name, student) for student in students}
        destination = Path(self.to or "grades.csv")
        with tempfile.TemporaryDirectory() as folder:
            self.to = str(Path(folder, destination.name))
            super().export(gradebook)
            table = Path(self.to).read_text()
        self.to = str(destination)
        if not destination.exists():
            destination.touch(private_mode(self.parent.coursedir))
        destination.write_text(without_scores(table, unfinished))
        self.log.info("Grades are in %s", destination)

    def _unfinished(self, opened: Any, notebook: Any) -> list[str]:
        gradebook, name = Gradebook(opened.db, notebook), notebook.assignment.name
        gradebook.refresh()
        totals, coursedir = gradebook.totals(), self.parent.coursedir
        unfinished = [student for student, total in totals.items() if total.unmarked]
        unrecorded = (student.id for student in opened.students if student.id not in totals)
        unfinished += [s for s in unrecorded if submitted_folder(coursedir, s, name).is_dir()]
        in_doubt = [s for s, total in totals.items() if total.for_review and not total.unmarked]
        for students, remark in (
            (unfinished, "No score, as the work is not graded or waits for a marker"),
            (in_doubt, "Has a score, but needs manual grading"),
            (gradebook.outdated(), "Has a score from before the course changed"),
        ):
            if students:
                self.log.warning("%s: %s: %s", name, remark, some_of(sorted(students)))
        return unfinished


def without_scores(table: str, unfinished: set[tuple[str, str]]) -> str:
    """Empty the `score` column for these assignments and students. nbgrader quotes no field."""
    lines = [line.split(",") for line in table.split("\n")]
    for fields in lines:
        # Seven columns follow the student's id, which may have commas.
        ids = (",".join(fields[3:end]) for end in range(4, len(fields) - 6))
        if any((fields[0], student) in unfinished for student in ids):
            fields[-2] = ""
    return "\n".join(map(",".join, lines))
