"""What a student of a class is told: a page, an LMS's comment, and the page as plain text."""

from pathlib import Path

from click import unstyle

from grader.classroom.final_mark import FinalMark
from grader.course import Course
from grader.reports import html_report, pages, terminal, wording
from grader.results import ExerciseResult, Report
from grader.text import listing, points

_TEMPLATES = Path(__file__).with_name("templates")


def page(
    report: Report | None, mark: FinalMark, name: str, course: Course, notes: list[str]
) -> str:
    if report is None:
        template = _TEMPLATES / "not_graded.html"
        return pages.render_page(template, course=course, name=name, mark=mark, notes=notes)
    waiting = sum(course.points[id] for id in mark.waiting)
    marks = html_report.Marks(
        html_report.Tally(mark.so_far or 0.0, report.max_score - waiting, waiting),
        mark.sections_so_far,
        mark.exercises,
    )
    return html_report.render(report, _TEMPLATES / "feedback.html", marks, steps=mark.steps)


def comment(results: list[ExerciseResult], mark: FinalMark) -> str:
    """It has to stay true, since a comment that is in Moodle is not replaced after a regrade."""
    faulty = (e for e in results if e.status not in ("passed", "pending"))
    lost = [e.id for e in faulty if (mark.exercises[e.id] or 0) < e.max_score]
    found = f"these needed work: {listing(lost)}" if lost else "nothing needed more work"
    lines = [f"At the time of this comment, {found}. The feedback file has the details."]
    said = (": ".join(filter(None, (s.about, s.comment))) for s in mark.steps if s.comment)
    return "\n".join([*(lines if results else []), *said])


def text(report: Report | None, mark: FinalMark, course: Course, notes: list[str]) -> str:
    lines = [course.title]
    if mark.so_far is not None:
        waits = f" so far. Not marked yet: {listing(mark.waiting)}" if mark.waiting else ""
        lines.append(f"{points(mark.so_far)} of {points(course.max_score)} points{waits}.")
    width = terminal.STORED_WIDTH
    if not report:
        lines += terminal.wrap(f"The grader could not grade this. {notes[0]}", width=width)
    steps = [line for step in mark.steps for line in terminal.wrap(str(step), width=width)]
    blocks = [lines, steps]
    if report:
        told = filter(wording.is_worth_telling, report.exercises)
        blocks += [*(terminal.details(e, width) for e in told), terminal.notes(report, width)]
    return unstyle(terminal.paragraphs(*blocks))
