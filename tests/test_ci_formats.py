"""JUnit and Gradescope's results, as their readers take them."""

import json
from dataclasses import replace
from xml.etree.ElementTree import fromstring

import pytest
from support import returning

from grader.reports import render

# Of what Jenkins's junit-10.xsd allows: the attributes, and the elements within.
JENKINS = {
    "testsuites": ("name time tests failures errors", "testsuite"),
    "testsuite": ("name time tests failures errors skipped", "properties testcase"),
    "properties": ("", "property"),
    "property": ("name value", ""),
    "testcase": ("name time classname", "failure error skipped"),
    **dict.fromkeys(("failure", "error", "skipped"), ("message", "")),
}


@pytest.fixture
def report(kit):
    """With every outcome: a fragile answer, an error in odd characters, and one for a marker."""
    report = kit.with_answers(
        tanh=returning("tanh", "np.sinh(z) / np.cosh(z)"),
        relu="def relu(z):\n    raise ValueError('<&\\x00\\x1b\\ufffe\\u00e9')",
    )
    last = report.sections[-1].exercises
    last[-1] = replace(last[-1], status="pending", share=0.0)
    return report


def test_junit_is_what_jenkins_allows(report):
    elements = list(fromstring(render(report, "junit")).iter())
    assert {element.tag for element in elements} == JENKINS.keys()
    for element in elements:
        attributes, children = JENKINS[element.tag]
        assert element.attrib.keys() == set(attributes.split())
        assert {child.tag for child in element} <= set(children.split())


def test_junit_holds_the_outcomes_and_scores(report):
    suites = fromstring(render(report, "junit"))
    totals = [suites.get(count) for count in ("tests", "failures", "errors", "time")]
    assert totals == ["41", "1", "1", "0"]
    assert "gave nan" in suites.find(".//testcase[@name='tanh']/failure").text
    found = {each.get("name"): float(each.get("value")) for each in suites.iter("property")}
    assert (found["tanh.score"], found["tanh.max_score"]) == (1.6, 2)
    assert sum(found[f"{each.id}.score"] for each in report.exercises) == pytest.approx(91.6)


def test_gradescope_adds_up_and_hides_what_has_keys(report):
    results = json.loads(render(report, "gradescope"))
    assert results["score"] == pytest.approx(sum(test["score"] for test in results["tests"]))
    shown = [test["visibility"] for test in results["tests"]]
    assert shown == ["visible"] * 3 + ["after_due_date"] * 8


def test_what_waits_for_a_marker_does_not_look_finished(report, kit):
    skipped = fromstring(render(report, "junit")).find("testsuite[@skipped='1']//skipped")
    assert "waits for a marker" in skipped.get("message")
    results = json.loads(render(report, "gradescope"))
    waiting = results["tests"][-1]
    assert results["output"].startswith("This score is not final. Points still to be marked: 6.")
    assert "still to be marked" in waiting["name"] and waiting["status"] != "passed"
    assert "to be marked" not in render(kit.with_answers(), "gradescope")
