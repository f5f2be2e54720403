"""The instructor's pages: the overview, each written question, and alike work side by side."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from markupsafe import Markup

from grader.classroom.alike import Pair
from grader.classroom.attention import Concern
from grader.classroom.csv_files import id_cell
from grader.classroom.lms.intake import Student
from grader.classroom.store import STUDENTS, WRITTEN, Store
from grader.classroom.student_task import Fault, StudentResult
from grader.course import Course
from grader.mistakes import meaning
from grader.reports.pages import render_page
from grader.text import points

_TEMPLATES = Path(__file__).with_name("templates")
_BINS = 10
_PAIRS_SHOWN = 100
# Gives an exercise as it stands in a student's JSON report.
_Lookup = Callable[[Student, str], dict[str, Any]]


class Findings(NamedTuple):
    results: list[StudentResult]
    concerns: list[Concern]
    # Those in the gradebook who handed in nothing.
    absent: list[str]
    pairs: list[Pair]
    changes: list[str]
    notes: list[str]

    @property
    def waiting(self) -> Counter[str]:
        """For each written question, how many answers have no mark."""
        return Counter(name for each in self.results for name in each.mark.waiting)


class _Mistake(NamedTuple):
    name: str
    meaning: str
    students: int
    by_exercise: list[tuple[str, list[Student]]]
    example: dict[str, Any]
    example_by: Student


def pages(findings: Findings, course: Course, store: Store) -> Iterator[tuple[str, str]]:
    """Each page's name in the results folder, and its text."""

    # Read back only where needed, so that a large class's code is never in memory at once.
    @lru_cache(maxsize=8)
    def exercises_of(stem: str) -> dict[str, dict[str, Any]]:
        return {e["id"]: e for s in store.record(stem)["sections"] for e in s["exercises"]}

    def look_up(student: Student, exercise: str) -> dict[str, Any]:
        return exercises_of(student.file_stem)[exercise]

    links = {each.student.id: _link(each.student) for each in findings.results}
    written = [e for e in course.exercises if e.is_written]
    yield "index.html", _index(findings, course, [e.id for e in written], look_up, links)
    for exercise in written:
        answered = [each for each in findings.results if exercise.id in each.written]
        page = render_page(
            _TEMPLATES / "written.html",
            _TEMPLATES / "written.js",
            course=course,
            exercise=exercise,
            answered=sorted(answered, key=lambda each: exercise.id not in each.mark.waiting),
            waiting=findings.waiting[exercise.id],
            id_cell=id_cell,
            link=_link,
        )
        yield f"{WRITTEN}/{exercise.id}.html", page
    if findings.pairs:
        page = render_page(
            _TEMPLATES / "alike.html",
            course=course,
            pairs=findings.pairs[:_PAIRS_SHOWN],
            count=len(findings.pairs),
            students={each.student.id: each.student for each in findings.results},
            look_up=look_up,
            links=links,
        )
        yield "alike.html", page


def _index(
    findings: Findings,
    course: Course,
    written: list[str],
    look_up: _Lookup,
    links: dict[str, Markup],
) -> str:
    graded = [each for each in findings.results if each.mark.automatic is not None]
    scores = [each.mark.so_far for each in findings.results if each.mark.so_far is not None]
    width = course.max_score / _BINS
    in_bin = Counter(min(int(score / width + 1e-9), _BINS - 1) for score in scores)
    missed: defaultdict[tuple[str, str], list[Student]] = defaultdict(list)
    for each in graded:
        for fault in each.faults:
            for statement in fault.missed:
                missed[fault.exercise, statement].append(each.student)
    sections = []
    for section in course.sections:
        given = [p for each in graded if (p := each.mark.sections[section.id]) is not None]
        most = sum(course.points[e.id] for e in course.exercises if e.section == section)
        sections += [(section, statistics.fmean(given), most)] if given else []
    passed = Counter(name for each in graded for name in each.passed)
    return render_page(
        _TEMPLATES / "index.html",
        _TEMPLATES / "index.js",
        course=course,
        findings=findings,
        graded=len(graded),
        statuses=Counter(each.mark.status for each in findings.results),
        mean=statistics.fmean(scores or [0]),
        median=statistics.median(scores or [0]),
        bins=[(index * width, (index + 1) * width, in_bin[index]) for index in range(_BINS)],
        fullest_bin=max(in_bin.values(), default=1),
        passed=sorted(
            ((n, passed[n]) for n in course.points if n not in written), key=itemgetter(1)
        ),
        sections=sections,
        written=written,
        links=links,
        remarks=_remarks,
        routine=[
            (each.student, notes)
            for each in graded
            if (notes := [note for note in each.notes if note not in each.flags])
        ],
        mistakes=_mistakes(graded, look_up),
        missed=sorted(missed.items(), key=lambda entry: -len(entry[1])),
    )


def _link(student: Student, folder: str = STUDENTS) -> Markup:
    """With the id, since names are not unique."""
    link = Markup('<a href="{}/{}.html">{}</a>').format(
        folder, quote(student.file_stem), student.name
    )
    return (
        link
        if student.name == student.id
        else link + Markup(" <small>({})</small>").format(student.id)
    )


def _remarks(each: StudentResult) -> str:
    mark = each.mark
    remarks = {
        mark.status.replace("_", " "): mark.status != "graded",
        "draft": each.student.hand_in.draft,
        f"late (−{points(mark.penalty)})" if mark.penalty else "late": mark.late,
        "adjusted": each.is_adjusted,
    }
    return ", ".join(remark for remark, applies in remarks.items() if applies)


def _mistakes(graded: list[StudentResult], look_up: _Lookup) -> list[_Mistake]:
    made: defaultdict[str, list[tuple[Student, Fault]]] = defaultdict(list)
    for each in graded:
        for fault in each.faults:
            for name in dict.fromkeys(fault.mistakes):
                made[name].append((each.student, fault))
    mistakes = []
    for name, cases in made.items():
        where = defaultdict(list)
        for student, fault in cases:
            where[fault.exercise].append(student)
        # The example has as few other mistakes as can be, is of a common case, and is short.
        student, fault = min(
            cases, key=lambda c: (len(c[1].mistakes), -len(where[c[1].exercise]), c[1].length)
        )
        mistakes.append(
            _Mistake(
                name,
                meaning(name),
                students=len({student.id for student, _ in cases}),
                by_exercise=sorted(where.items(), key=lambda entry: -len(entry[1])),
                example=look_up(student, fault.exercise),
                example_by=student,
            )
        )
    return sorted(mistakes, key=lambda mistake: (-mistake.students, mistake.name))
