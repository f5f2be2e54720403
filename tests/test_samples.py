"""Sample submissions keep their reports, so that no mark or sentence changes unseen.

After a change that is meant, rewrite the reports and read their diff:

    KIT_REWRITE_SAMPLES=wording pytest tests/test_samples.py    # Only where the marks are the same.
    KIT_REWRITE_SAMPLES=marks pytest tests/test_samples.py      # Marks too.
"""

import ast
import json
import os
import re
import tomllib
from functools import cache
from pathlib import Path

import pytest
from released import unpack
from support import NOTEBOOK, Kit, code_cell, exercises_of, save, zipped

from grader.reports import render

pytestmark = pytest.mark.xdist_group("samples")
FOLDER = Path(__file__).with_name("samples")
SAMPLES = tomllib.loads((FOLDER / "samples.toml").read_text("utf-8"))
MODULES = ("activations", "derivatives", "losses", "networks", "questions")
REWRITE = os.environ.get("KIT_REWRITE_SAMPLES")
# Fields that are not named here are not compared.
MARKS = "schema score max_score pending hidden_checks status mistakes categories credited_for"
WORDING = "title notes output message location"


def laid_over(solutions, code):
    for name in re.findall(r"(?m)^def (\w+)", code):
        solutions = re.sub(rf"(?s)def {name}\(.*?### END SOLUTION\n", "", solutions)
    return solutions + code


def handed_in(sample, stored, folder):
    form = sample.get("form", "files")
    if form == "stubs":
        return stored / "submissions/blank"
    texts = {
        name: laid_over((stored / f"solutions/{name}.py").read_text("utf-8"), sample.get(name, ""))
        for name in MODULES
    }
    if form in ("single", "notebook"):
        texts = {"homework": "".join(texts.values())}
    if form == "notebook":
        cells = [code_cell(ast.unparse(each)) for each in ast.parse(texts["homework"]).body]
        about = {"metadata": {}, "nbformat": 4, "nbformat_minor": 4}
        return save(folder / NOTEBOOK, about | {"cells": cells})
    folder.mkdir()
    for name, text in texts.items():
        (folder / f"{name}.py").write_text(text, encoding="utf-8")
    return zipped(folder.with_suffix(".zip"), folder, "work/") if form == "zip" else folder


def only(fields, data):
    """A report, section or exercise, with just these fields at every level."""
    kept = {name: data[name] for name in ("id", *fields.split()) if name in data}
    parts = [name for name in ("sections", "exercises") if name in data]
    return kept | {name: [only(fields, part) for part in data[name]] for name in parts}


def abridged(report):
    """Without the exercises that simply passed. Their section's score vouches for them."""
    for section in report["sections"]:
        section["exercises"] = [
            each
            for each in section["exercises"]
            if each["status"] != "passed" or each["credited_for"]
        ]
    return report


@pytest.fixture(scope="module")
def reports(grader, tmp_path_factory):
    """Gives a sample's report and the expected one."""
    stored = unpack(tmp_path_factory.mktemp("samples"))
    kit = Kit(grader, stored)

    @cache
    def both(name):
        sample, path = SAMPLES[name], FOLDER / f"expected/{name}.json"
        report = kit.grade(handed_in(sample, stored, stored / name), sample.get("course", ""))
        given = only(f"{MARKS} {WORDING}", json.loads(render(report, "json")))
        given = given if name == "solved" else abridged(given)
        if REWRITE == "marks" or (
            REWRITE and only(MARKS, given) == only(MARKS, json.loads(path.read_bytes()))
        ):
            path.write_text(json.dumps(given, indent=1, ensure_ascii=False) + "\n", "utf-8")
        return given, json.loads(path.read_bytes())

    return both


def assert_same(fields, reports):
    given, expected = (only(fields, report) for report in reports)
    # The exercises come first, since pytest shows their differences more clearly.
    assert exercises_of(given) == exercises_of(expected)
    assert given == expected


@pytest.mark.parametrize("name", SAMPLES)
def test_marks(reports, name):
    assert_same(MARKS, reports(name))


@pytest.mark.parametrize("name", SAMPLES)
def test_wording(reports, name):
    assert_same(WORDING, reports(name))
