"""Every statement of the lecture, graded or for practice, against the numbers: see claims/."""

import numpy as np
import pytest
from claims import checks_in
from support import LECTURE

from grader.course.questions import StatementQuestion

KEYS = [
    (statement.text, statement.truth)
    for question in LECTURE.catalogue.values()
    if isinstance(question, StatementQuestion)
    for statement in (*question.statements.values(), *question.undrawn)
] + [
    (row.text("text"), row.flag("truth"))
    for entry in LECTURE.practice.values()
    for row in entry.rows("statements")
]
CHECKS = [each for name in ("q4", "q5", "q6", "practice") for each in checks_in(name)]


def test_each_statement_has_one_check_that_quotes_it():
    """If a text has changed, see that its check still tests it, and then change the docstring."""
    assert sorted(text for text, _ in CHECKS) == sorted(text for text, _ in KEYS)


@pytest.mark.parametrize(("text", "check"), CHECKS, ids=[each.__name__ for _, each in CHECKS])
def test_the_numbers_agree_with_the_key(text, check):
    found = {bool(check(np.random.default_rng(seed))) for seed in (1, 2)}
    assert found == {dict(KEYS)[text]}
