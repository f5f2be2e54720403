"""What `check` does: a few exercises as the kernel has them, or the notebook as a whole."""

from dataclasses import replace

from grader.course import Course, Exercise
from grader.errors import KitError, Unreadable
from grader.notebook import saved as saved_notebook
from grader.notebook import views
from grader.notebook.calm import nbgrader_step
from grader.notebook.grading import graded
from grader.notebook.history import as_submission
from grader.notebook.kernel import Kernel
from grader.notebook.names import Names
from grader.notebook.saved import Saved
from grader.results import ExerciseResult, Report
from grader.submissions.python import KIT_CELL
from grader.text import listing, points

_ALONE = (
    "The notebook must hold all that an answer needs. Save it, restart the kernel and run all"
    " cells to see what it does alone."
)


def check_some(kernel: Kernel, course: Course, exercises: list[Exercise]) -> Report:
    saved = None if nbgrader_step() else _own_file(kernel, course)
    report = _as_run(kernel, saved, course, exercises)
    warnings = _left_over(report, Names(kernel, saved, course))
    # An unsaved change may be what mends the file, and an interrupted loop may still be in it.
    if saved and not saved.is_behind(kernel) and kernel.interrupted.isdisjoint(saved.texts):
        warnings += _lost_in_file(report, saved, course)
    views.tell(report)
    views.warn(warnings)
    return report


def whole(kernel: Kernel, course: Course) -> tuple[Report, Saved | None]:
    """The notebook as it stands: its file, with what has been run since that was saved."""
    saved = saved_notebook.from_colab(course) or _own_file(kernel, course)
    if saved:
        return graded(saved.caught_up(kernel).submission(course), course), saved
    return _as_run(kernel, None, course, course.exercises), None


def check_all(kernel: Kernel, course: Course) -> None:
    report, saved = whole(kernel, course)
    hand_in = views.hand_in(saved, is_behind=bool(saved and saved.is_behind(kernel)))
    views.tell_standing(report, _left_over(report, Names(kernel, saved, course)), hand_in)


def _own_file(kernel: Kernel, course: Course) -> Saved | None:
    """Until the first cell has run, an installed grader answers, which may be another course's."""
    saved = saved_notebook.find(kernel)
    if saved and not any(text.startswith(KIT_CELL) for text in kernel.texts()):
        about = saved.notebook["metadata"].get("activation_kit", {})
        theirs = (about.get("subject", course.subject), about.get("variant", course.variant))
        has_kit = any(text.startswith(KIT_CELL) for text in saved.texts)
        if has_kit and theirs != (course.subject, course.variant):
            raise KitError("Run the notebook's first cell, and then this one again.")
    return saved


def _as_run(
    kernel: Kernel, saved: Saved | None, course: Course, exercises: list[Exercise]
) -> Report:
    submission = as_submission(kernel.texts(), course)
    if saved and any(exercise.is_written for exercise in exercises):
        submission = submission._replace(written=saved.submission(course).written)
    report, names = graded(submission, course, exercises), Names(kernel, saved, course)

    def in_kernel(result: ExerciseResult) -> ExerciseResult:
        if result.is_written and not saved and not result.answer:
            return replace(result, status="pending", message="Its text cannot be seen from here.")
        if result.is_written or result.share or result.is_done:
            return result
        if result.id in names.left_over(result.id):
            message = f"No cell defines {result.id} any more. The function must keep that name."
            return replace(result, status="error", message=message)
        if lacking := names.not_run(result.id):
            verb, cells = ("has", "that defines it") if len(lacking) == 1 else ("have", "of each")
            message = (
                f"{listing(f'`{name}`' for name in lacking)} {verb}"
                f" not been run yet. Run the cell {cells}, and then this one again."
            )
            return ExerciseResult(result.id, "not_started", 0, result.max_score, message=message)
        return result

    sections = [replace(s, exercises=list(map(in_kernel, s.exercises))) for s in report.sections]
    return replace(report, sections=sections)


def _left_over(report: Report, names: Names) -> list[str]:
    left = (name for result in report.left_to_do for name in names.left_over(result.id))
    return [
        f"`{name}` is left in the kernel's memory from a cell that you have changed or deleted."
        " What you hand in will not have it. Put it back in a cell, and run that cell."
        for name in dict.fromkeys(left)
    ]


def _lost_in_file(report: Report, saved: Saved, course: Course) -> list[str]:
    earning = {e.id: e for e in report.exercises if (e.share or e.is_done) and not e.is_written}
    exercises = [course.catalogue[name] for name in earning]
    try:
        in_file = graded(saved.submission(course), course, exercises).exercises if earning else []
    except Unreadable as error:
        return [f"{saved.name}, which is what you hand in, cannot be graded. {error}\n{_ALONE}"]
    return [
        f"In {saved.name}, which is what you hand in, {result.id} gets only"
        f" {points(result.score)} / {points(result.max_score)}. {result.message}\n{_ALONE}"
        for result in in_file
        if result.share < earning[result.id].share
        or (earning[result.id].is_done and not result.is_done)
    ]
