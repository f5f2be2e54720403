"""What the terminal's report says of where a student stands."""

import click
import pytest

from grader.reports import markdown, terminal
from grader.results import ExerciseResult, Report, SectionResult

LONG = "A section whose title goes on for a good deal longer than any terminal has room for"


def report_of(*statuses, title="Code", **last):
    code, keyed, other = (
        ExerciseResult(name, status, float(status == "passed"), worth, **extra)
        for name, status, worth, extra in zip(
            "abc", statuses, (4, 6, 2), ({}, {}, last), strict=True
        )
    )
    sections = [SectionResult("s", title, [code, other]), SectionResult("t", "Keyed", [keyed])]
    return Report("A course", "work", sections, False, ["separate process"])


def shown(report):
    return " ".join(click.unstyle(terminal.render(report)).split())


def test_right_answers_read_as_finished():
    report = report_of("passed", "pending", "pending")
    text = shown(report)
    assert "Total 4 / 4 ####++++++++ 8 more to be marked" in text
    assert "Keyed answered ++++++++++++ 6 to be marked" in text
    assert "Finished" in text and "8 more points wait" in text and "Left" not in text
    assert "0 /" not in text + markdown.render(report) and "Finished" in markdown.render(report)
    assert click.unstyle(terminal.details(report.exercises[2])[0]).endswith(
        "b  6 points wait for your instructor"
    )


def test_what_is_left_is_named():
    text = shown(report_of("failed", "pending", "not_started"))
    assert "Left: a to mend; c to start. Next: a. For help: grade hint a" in text
    assert "Total 0 / 6 ++++++......" in text and "Finished" not in text


def test_a_written_answer_is_asked_for_in_words():
    report = report_of("passed", "passed", "not_started", is_written=True)
    assert "Next: write your answer to c." in shown(report)


def test_watching_tells_of_an_answer_that_has_no_score():
    before, after = (report_of("passed", status, "passed") for status in ("not_started", "pending"))
    assert terminal.render_change(before, after).startswith("Changed: b, answered")


@pytest.mark.parametrize("columns", [30, 40, 60, 80, 200])
def test_it_fits_the_terminal_and_loses_no_title(monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    text = click.unstyle(terminal.render(report_of("passed", "pending", "failed", title=LONG)))
    assert max(map(len, text.splitlines())) < columns
    assert set(LONG.split()) <= set(text.split()) and "4 / 6" in text
