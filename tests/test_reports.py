"""Each format carries the same result, and a student's text stays text in all of them."""

import json
import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from click import unstyle
from support import returning

from grader.reports import FORMATS, render

HOSTILE = "<script>alert(1)</script>\x1b[2J\x00\u202e\ud800\n::error::x ##[error] ``` ![a](b) ]]>"


@pytest.fixture
def report(kit):
    return kit.with_answers(
        sigmoid=returning("sigmoid", "1 / (1 + np.exp(z))"),
        tanh=returning("tanh", "np.sinh(z) / np.cosh(z)"),
        categorical_cross_entropy=returning("categorical_cross_entropy", "0"),
        relu=f"def relu(z):\n    print({HOSTILE!a})\n    raise ValueError({HOSTILE!a})",
        q7=returning("q7", f"{HOSTILE!a}, 'mse'"),
        losses=f"print({HOSTILE!a})\nraise OSError({HOSTILE!a})",
    )


@pytest.mark.parametrize("name", FORMATS)
def test_no_control_character_or_workflow_command(report, name):
    text = render(report, name).replace("\x1b[2J", "CLEARED")
    assert "CLEARED" not in text and "alert(1)" in text
    assert not re.search(r"(?m)[\x00\x1b\u202e\ud800]|^\s*::|##\[", unstyle(text))


def test_text_fits_80_columns(report, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = unstyle(render(report, "text"))
    assert max(map(len, text.splitlines())) < 80
    assert "Traceback" not in text and "89.6 / 100" in text


def test_junit_and_gradescope_stay_readable(report):
    assert ElementTree.fromstring(render(report, "junit")).get("errors") == "1"
    assert json.loads(render(report, "gradescope"))["score"] == report.score


def test_markdown_keeps_student_text_in_code_blocks(report):
    outside = re.sub(r"(?ms)^(`{3,})text$.*?^\1$", "", render(report, "markdown"))
    assert "| Activations | 13.6 / 18 |" in outside and "alert" not in outside


def test_html_reads_as_finished_when_only_pending_points_are_left(kit):
    report = kit.with_answers()
    q6 = report.sections[-2].exercises
    q7 = report.sections[-1].exercises
    for exercises in (q6, q7):
        exercises[-1] = replace(exercises[-1], status="pending", share=0.0)
    text = " ".join(re.sub(r"<[^>]*>", " ", render(report, "html")).split())
    assert "91 / 91 9 more points wait" in text and " 0 / " not in text
    assert "MSE 3 / 3 3 to be marked Q7 Predicting volatility 6 to be marked" in text


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_html_in_a_browser(report, tmp_path):
    from playwright.sync_api import sync_playwright

    path = tmp_path / "report.html"
    path.write_text(render(report, "html"), encoding="utf-8")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 360, "height": 700})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert requests == [path.as_uri()]
        assert page.locator("script").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        cut_off = "(boxes) => boxes.map((box) => box.scrollWidth > box.clientWidth)"
        assert page.locator(".formula .scroll").evaluate_all(cut_off) == [False] * 4
        card = page.locator("article").first
        assert "1 / (1 + np.exp(z))" in card.locator("pre").inner_text()
        assert "failed" in card.inner_text() and "sign of the exponent" in card.inner_text()
        fraction = card.locator("mfrac > *")
        assert fraction.nth(0).bounding_box()["y"] < fraction.nth(1).bounding_box()["y"]
        assert card.locator("path.yours").bounding_box()["height"] > 100
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        assert page.url.endswith("#activations")
