"""Making sure that a timed run gave the marks that the made-up students deserve."""

import json
import sys
from pathlib import Path

from cohort import NAME, Work
from kits import Kit
from measure import Command, WrongResult
from nbgrader.api import Gradebook


def checked_run(kit: Kit, path: Path, work: Work, *options: object) -> Command:
    """`grade run`, which fails if it gives less than the right answers alone are worth."""
    report = kit.folder / "report.json"
    kit.grade("run", path, *options, "--format", "json", "--output", report).run()
    exercises = _exercises(report)
    lost = _lost(exercises)
    # A student's release lacks the hidden checks, so it need not find every fault.
    if not lost <= work.faulty or (work.faulty and not lost):
        raise WrongResult(f"{path} lost points for {lost}, and has faults in {set(work.faulty)}")
    least = sum(e["score"] for e in exercises if e["id"] not in work.faulty)
    return kit.grade("run", path, *options, "--fail-under", round(least - 0.1, 2))


def verify_class(results: Path, works: dict[int, Work]) -> None:
    reports = results.glob("students/*.json")
    _compare({int(path.stem.lstrip("s")): _lost(_exercises(path)) for path in reports}, works)


def verify_gradebook(course: Path, works: dict[int, Work]) -> None:
    _compare(_lost_in_gradebook(course), works)


def verify_asserts(course: Path, works: dict[int, Work]) -> None:
    """Three asserts miss some faults, and charge others again wherever they are called."""
    counts = [len(lost) for lost in _lost_in_gradebook(course).values()]
    if len(counts) != len(works) or not 0 < sum(counts) < 6 * len(works):
        raise WrongResult(f"The numbers of failed tests in {course} are {counts}")


def _exercises(report: Path) -> list[dict]:
    sections = json.loads(report.read_text(encoding="utf-8"))["sections"]
    return [exercise for section in sections for exercise in section["exercises"]]


def _lost(exercises: list[dict]) -> set[str]:
    return {e["id"] for e in exercises if e["status"] not in ("passed", "pending")}


def _lost_in_gradebook(course: Path) -> dict[int, set[str]]:
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        return {
            int(submission.student_id.lstrip("s")): {
                grade.name.removeprefix("check_")
                for grade in submission.notebooks[0].grades
                if grade.score < grade.max_score - 1e-3
            }
            for submission in gradebook.assignment_submissions(NAME)
        }


def _compare(lost: dict[int, set[str]], works: dict[int, Work]) -> None:
    """The answers were labelled one by one, and a few fare otherwise in company."""
    if lost.keys() != works.keys():
        raise WrongResult(f"{len(lost)} of {len(works)} students were graded")
    odd = {n: lost[n] ^ work.faulty for n, work in works.items() if lost[n] != work.faulty}
    if len(odd) > len(works) / 20:
        raise WrongResult(f"Unexpected marks, by student: {odd}")
    if odd:
        print(f"Unexpected marks, by student: {odd}", file=sys.stderr)
