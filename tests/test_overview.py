"""The instructor's pages, on a small class with something of everything."""

import re
import shutil

import pytest
from class_support import decide, grade_class, grades
from support import linux_only, returning, solved

from grader.course import load_course
from grader.mistakes import meaning

pytestmark = linux_only
in_a_browser = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
STATEMENTS = load_course().catalogue["q4"].statements
COPIED = {
    "sigmoid": returning("sigmoid", "1 / (1 + np.exp(z)) + 0 * np.cos(z) * np.sin(3 * z)"),
    "q4": returning("q4", repr({k: s.truth != (k == "b") for k, s in STATEMENTS.items()})),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for name in ("s9", "s10"):
        solved(folder / "in" / name, **COPIED)
    solved(folder / "in/Zoë #1", questions=returning("q4_written", "'<img src=x> It shrinks.'"))
    solved(folder / "in/=low")
    for module in ("activations", "derivatives", "networks", "questions"):
        (folder / f"in/=low/{module}.py").unlink()
    (folder / "in/broken.ipynb").write_text("{")
    (folder / "course.toml").write_text('written = ["q4"]')
    grade_class(folder, "--course", "course.toml", "--jobs", "1", status=1)
    return folder


@pytest.fixture(scope="module")
def page():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_page(viewport={"width": 390, "height": 700})


def part(folder, start, end):
    html = (folder / "out/index.html").read_text("utf-8")
    return re.sub(r"<[^>]*>", "", html[html.index(start) : html.index(end)])


def test_who_needs_the_instructor(folder):
    text = part(folder, '<h2 id="look">', '<h2 id="again">')
    assert re.search(r"(?s)Not graded 1.*broken.*Very low 1.*=low: 9 of 102.*Missing.*=low", text)
    assert "q4_written 1 to mark" in text and "s9" not in text


def test_alike_work_is_shown_side_by_side(folder):
    assert "\ns10,s9," in (folder / "out/alike.csv").read_text("utf-8")
    first_pair = (folder / "out/alike.html").read_text("utf-8").split("<h2>")[1]
    assert first_pair.count("np.sin(3 * z)") == 2


def test_what_to_teach_again(folder):
    text = part(folder, '<h2 id="again">', '<h2 id="students">')
    assert f"sign 2 {meaning('sign')}" in text and "sigmoid (2): s10, s9" in text
    assert "1 / (1 + np.exp(z))" in text
    assert f"q4 2 {STATEMENTS['b'].text[:20]}" in text.replace("(b) ", "")


@in_a_browser
def test_search_sort_and_links(folder, page):
    def names():
        return page.locator("#roll tbody tr:visible th").all_inner_texts()

    page.goto((folder / "out/index.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.get_by_role("button", name="Score").click()
    assert names() == ["broken", "=low", "s10", "s9", "Zoë #1"]
    page.get_by_role("button", name="Id").click()
    assert names()[2:4] == ["s9", "s10"]
    page.fill("#search", "pending ZOE")
    assert names() == ["Zoë #1"]
    page.locator("#roll a:visible").click()
    assert page.locator(".total").inner_text() == "100 / 100"
    assert "2 more points wait" in page.inner_text("main") and page.locator("img").count() == 0


@in_a_browser
def test_marks_typed_beside_the_rubric_come_back(folder, page, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    page.goto((copy / "out/written/q4_written.html").as_uri())
    page.fill("[name=points]", "1.5")
    page.fill("[name=comment]", '- "Why", though?')
    page.reload()
    page.select_option("#separator", ",")
    decide(copy, page.input_value("#rows"))
    grade_class(copy, "--jobs", "1", status=1)
    assert grades(copy)["Zoë #1"]["score"] == "101.5"
    page.reload()
    page.locator("article a").click()
    assert page.locator("q").inner_text() == '- "Why", though?'
