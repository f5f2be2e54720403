"""Labelled answers get their verdicts under any seed, and their mistakes' names."""

import re
import tomllib
from collections import defaultdict
from itertools import zip_longest

import numpy as np
import pytest
from support import EXERCISES, LECTURE, ROOT, by_id, read, returning

from grader.course.tables import table


def answers_in(file_name):
    return tomllib.loads((ROOT / "tests/data" / file_name).read_text("utf-8"))["answer"]


def graded(kit, file_name):
    """Answers to different functions share a submission, so their faults must not interact."""
    by_function = defaultdict(list)
    for answer in answers_in(file_name):
        by_function[answer["function"]].append(answer)
    for together in zip_longest(*by_function.values()):
        answers = {answer["function"]: answer for answer in together if answer}
        code = {
            name: re.sub(r"(?<![\w.])_[a-z]\w*", rf"\g<0>_{name}", answer["code"])
            for name, answer in answers.items()
        }
        results = by_id(kit.with_answers(**code))
        yield from ((answer, results[name]) for name, answer in answers.items())


def alone(kit, name, code):
    submission = read(kit.solved(**{name: code}))
    return kit.grader.grade(submission, [EXERCISES[name]]).exercises[0]


def verdict(result):
    share = result.score / result.max_score
    return "right" if share == 1 else "fragile" if share >= 0.5 else "wrong"


def is_fair(answer, result):
    if "share" in answer:
        return abs(result.share - answer["share"]) < 0.02
    return verdict(result) == answer["verdict"]


@pytest.mark.parametrize("seed", [0, 1, 2027, 2**40])
@pytest.mark.parametrize("file_name", ["answers.toml", "more_answers.toml", "held_out.toml"])
def test_verdicts(kit, file_name, seed):
    kit.seed = seed
    pairs = list(graded(kit, file_name))
    assert len(pairs) > 150
    assert [a["id"] for a, result in pairs if verdict(result) != a["verdict"]] == []


@pytest.mark.parametrize(
    ("file_name", "least_named", "most_misnamed"),
    [("answers.toml", 0.98, 0), ("more_answers.toml", 0.98, 0), ("held_out.toml", 0.95, 0.05)],
)
def test_names(kit, file_name, least_named, most_misnamed):
    named, unnamed, misnamed = [], [], []
    for answer, result in graded(kit, file_name):
        fair = answer.get("mistake", [])
        fair = {fair} if isinstance(fair, str) else set(fair)
        if fair and "unlisted" not in fair:
            lead = result.mistakes[:1]
            group = unnamed if not lead else named if lead[0] in fair else misnamed
            group.append(answer["id"])
    count = len(named + unnamed + misnamed)
    print(f"{file_name}: of {count}, {len(named)} named and {len(misnamed)} misnamed")
    assert len(named) >= least_named * count, unnamed
    assert len(misnamed) <= most_misnamed * count, misnamed


@pytest.mark.parametrize("file_name", ["beyond_formulas.toml", "public_habits.toml"])
def test_answers_that_are_graded_alone(kit, file_name):
    """The mistake "any" asks only for a name."""
    faults = []
    for answer in answers_in(file_name):
        result = alone(kit, answer["function"], answer["code"])
        due = answer.get("mistake")
        is_named = not due or due in result.mistakes[:1] or (due == "any" and result.mistakes)
        if not (is_fair(answer, result) and is_named):
            faults.append((answer["id"], result.share, result.mistakes))
    assert faults == []


@pytest.mark.parametrize(
    ("file_name", "misjudged"),
    [
        ("held_out_code.toml", []),
        ("held_out_habits.toml", []),
    ],
)
def test_verdicts_and_names_of_held_out_answers_graded_alone(kit, file_name, misjudged):
    answers = answers_in(file_name)
    pairs = [(answer, alone(kit, answer["function"], answer["code"])) for answer in answers]
    named = [bool(result.mistakes) for answer, result in pairs if "mistake" in answer]
    print(f"{file_name}: of {len(named)}, {sum(named)} named")
    assert [answer["id"] for answer, result in pairs if not is_fair(answer, result)] == misjudged
    assert sum(named) >= 0.85 * len(named)


@pytest.mark.parametrize(
    "guess", ["0.5", "np.full(np.shape({0}), 0.3)", "np.random.random(np.shape({0}))"]
)
def test_guesses_earn_nothing(kit, guess):
    code = {
        name: f"def {e.signature}:\n    return {guess.format(next(iter(e.arguments), 0))}"
        for name, e in EXERCISES.items()
        if name != "q1"
    }
    assert {e.id for e in kit.with_answers(**code).exercises if e.score} == {"q1"}


@pytest.mark.parametrize(
    ("name", "expression", "share", "mistake"),
    [
        ("tanh", "np.sinh(z) / np.cosh(z)", 0.8, "overflow"),
        ("relu", "np.maximum(z, 0).astype(int)", 0.8, "integer-truncation"),
        ("sigmoid", "np.zeros(np.shape(z), int)", 0, None),
        (
            "leaky_relu_derivative",
            "np.where(z > 0, 1, alpha).astype(int)",
            0.8,
            "integer-truncation",
        ),
        ("leaky_relu_derivative", "np.where(z > 0, 1, 0)", 0, "other-function"),
        ("step_derivative", "np.where(z == threshold, np.nan, 0.0)", 1, None),
        (
            "elu_derivative",
            "np.where(z == 0, (1 + alpha) / 2, np.where(z > 0, 1, alpha * np.exp(z)))",
            1,
            None,
        ),
        ("mse", "[float(np.mean((y_true - y_pred) ** 2))]", 1, None),
        ("categorical_cross_entropy_derivative", "np.round(-y_true / y_pred, 4)", 0, "rounded"),
        (
            "categorical_cross_entropy",
            "round(-np.sum(y_true * np.log(y_pred + 1e-12)) / len(y_true), 4)",
            0,
            "rounded",
        ),
        ("sigmoid", "1 / (1 + 2.71828**-z)", 0, "rounded"),
        ("relu", "np.max(z, 0)", 0, "wrong-axis"),
        ("mse_derivative", "np.mean(2 * (y_pred - y_true))", 0, "extra-mean"),
        ("categorical_cross_entropy_derivative", "-y_true / (y_pred + 1e-5)", 0.8, "coarse-guard"),
        (
            "categorical_cross_entropy_derivative",
            "-y_true / np.clip(y_pred, 1e-6, 1)",
            0.8,
            "coarse-guard",
        ),
        ("categorical_cross_entropy_derivative", "-y_true / (y_pred + 1e-4)", 0, "coarse-guard"),
    ],
)
def test_edges_of_the_contract(kit, name, expression, share, mistake):
    result = kit.returning(name, expression)
    assert result.score == pytest.approx(share * result.max_score)
    assert mistake is None or result.mistakes[0] == mistake


def test_memorising_the_practice_inputs_earns_nothing(kit):
    batches = table(LECTURE, "practice", "sigmoid").batches.values()
    seen = {
        float(z): float(y)
        for probe in (each for batch in batches for each in batch.probes)
        for z, y in zip(np.ravel(probe.call.args[0]), probe.expected.flat, strict=True)
    }
    result = kit.result("sigmoid", f"sigmoid = np.vectorize(lambda z: {seen!r}.get(z, 0.5))")
    assert (result.score, result.mistakes) == (0, ["hard-coded"])


def test_a_failure_shows_one_small_call_and_the_place(kit):
    result = kit.returning("sigmoid", "1 / (1 + np.exp(z))")
    assert result.message == (
        "sigmoid(-1.5) gave 0.817574; expected 0.182426.\n"
        "Your values match 1/(1 + e^z): check the sign of the exponent."
    )
    lines = (kit.folder / "submission1/activations.py").read_text("utf-8").splitlines()
    assert result.location == f"activations.py:{len(lines) - 2}"


def test_an_answer_at_the_edge_of_the_tolerance_gets_one_verdict(kit):
    in_float32 = returning("mse", "np.mean((np.float32(y_true) - np.float32(y_pred)) ** 2)")
    folder, scores = kit.solved(mse=in_float32), set()
    for kit.seed in range(20):
        scores.add(kit.grade(folder).score)
    assert len(scores) == 1


def test_a_counterexample_says_how_it_was_had(kit):
    result = kit.returning("relu_derivative", "1 if z > 0 else 0 if z < 0 else None")
    assert result.message.startswith("relu_derivative(0.0) gave None")
    result = kit.returning("mse", "float(y_true - y_pred) ** 2 / 2")
    assert result.message.startswith("Taken one number at a time, mse(")


def test_the_solutions_earn_full_marks_under_any_seed(kit):
    for kit.seed in range(80, 180):
        assert kit.grade(ROOT / "solutions").score == 100, kit.seed
