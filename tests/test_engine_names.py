"""The engine knows no exercise."""

import re

from support import LECTURE, ROOT

# Ordinary words, Python's own function, and the format's default files.
ALLOWED = {"step", "linear", "tanh", "activations", "derivatives", "losses"}


def test_nothing_in_the_engine_names_an_exercise_or_section_of_the_lecture():
    names = {*LECTURE.catalogue, *LECTURE.all_sections} - ALLOWED
    pattern = re.compile(rf"\b({'|'.join(names)})\b", re.IGNORECASE)
    assert pattern.search("as in Q4") and pattern.search("ReLU's")
    found = [
        f"{path.relative_to(ROOT)}:{number}: {match[0]}"
        for path in sorted((ROOT / "grader").rglob("*"))
        if path.is_file() and path.suffix != ".pyc"
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if (match := pattern.search(line))
    ]
    assert not found, "\n".join(found)
