"""Arranging numbers into the probes of each category, for any exercise that has a formula."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from grader.checks.probes import Batch, Feature, Probe
from grader.course.exercises import Exercise
from grader.reference import values
from grader.reference.values import COARSE_GUARD, FINE_GUARD, Array
from grader.sandbox.program import Call

_NEAR_ZERO = 1e-4
_WRONG_PREDICTION_COSTS = 15


class Numbers(NamedTuple):
    """Raw material. The practice checks fix it, and the hidden checks draw it from a seed."""

    # Six each, with |z| <= 10, starting with a negative and a positive one.
    few: Array
    integers: Any
    # At least 22, with |z| <= 10.
    many: Array
    # With 10 < |z| <= 1000.
    large: Array
    # At least 22, from 0.01 to 0.99.
    probabilities: Array
    # Positions in a parameter's range, from 0 to 1.
    fractions: tuple[float, ...]
    # How many probes to make of each kind of input. One is enough to catch memorised answers.
    per_kind: int


def batch(exercise: Exercise, category: str, numbers: Numbers) -> Batch:
    assert exercise.formula
    builders = {"elementwise": _Elementwise, "vector": _Vector, "regression": _Regression}
    builder = (builders | {"binary": _Binary, "categorical": _Categorical})[exercise.formula.kind]
    return Batch(getattr(builder(exercise, numbers), category)())


def kinds_of_batch(exercise: Exercise) -> list[str]:
    formula = exercise.formula
    assert formula
    kinds = ["values", "inputs", "stability"]
    # There is more to the values than the plainest call if there is a parameter, or are batches.
    takes_batches = formula.kind == "vector" and not exercise.is_derivative
    if formula.parameter or takes_batches or formula.kind == "categorical":
        kinds.append("variants")
    return kinds + (["fine_guard", "fine_values"] if formula.takes_probabilities else [])


class _Builder:
    def __init__(self, exercise: Exercise, numbers: Numbers) -> None:
        self.exercise, self.numbers = exercise, numbers

    def probe(self, *args: Any, feature: Feature = "", guard: float = COARSE_GUARD) -> Probe:
        sides = values.sides(self.exercise, *args)
        right = sides[0]
        slack = values.guard_allowance(self.exercise, args, right, guard)
        low, high = np.minimum(right, sides[-1]), np.maximum(right, sides[-1])
        low, high = low - values.tolerance(low) - slack, high + values.tolerance(high) + slack
        return Probe(Call(args), right, np.asarray(low), np.asarray(high), feature)


class _Elementwise(_Builder):
    def probe(self, *args: Any, feature: Feature = "", guard: float = COARSE_GUARD) -> Probe:
        z, *given = args
        if self.exercise.is_derivative and (at_jump := values.jumps(self.exercise, *args)).any():
            moved = np.asarray(z + at_jump)
            z = moved if isinstance(z, np.ndarray) else moved.item()
        return super().probe(z, *given, feature=feature)

    def settings(self) -> list[float]:
        assert self.exercise.formula
        if not (parameter := self.exercise.formula.parameter):
            return []
        span = parameter.high - parameter.low
        return [round(parameter.low + fraction * span, 2) for fraction in self.numbers.fractions]

    def values(self) -> Iterator[Probe]:
        yield self.probe(self.numbers.few[:3])
        yield self.probe(self.numbers.many)

    def variants(self) -> Iterator[Probe]:
        for setting in self.settings():
            around = np.array([setting - 0.001, setting, setting + 0.001, -setting, 0.0]).round(9)
            yield self.probe(np.concatenate([self.numbers.many, around]), setting)

    def inputs(self) -> Iterator[Probe]:
        few, integers = self.numbers.few, self.numbers.integers
        kinds: dict[Feature, tuple[Any, ...]] = {
            "number": (float(few[1]), float(few[0]), 0.0, np.array(few[0]), np.array(few[1])),
            "": (few[1:4],),
            "integers": (integers[:4], integers[1:]),
            "shape": (few.reshape(2, 3), few[:3].reshape(3, 1), few[1:4].reshape(1, 3)),
        }
        for feature, inputs in kinds.items():
            yield from (self.probe(z, feature=feature) for z in inputs[: self.numbers.per_kind])
        for setting in self.settings()[:1]:
            yield self.probe(integers, setting, feature="integers")
            by_position = self.probe(few, setting, feature="keyword")
            keyword = {self.exercise.arguments[-1]: setting}
            yield by_position._replace(call=Call(by_position.call.args[:1], keyword))

    def stability(self) -> Iterator[Probe]:
        yield self.probe(self.numbers.large, feature="large")
        for setting in self.settings()[:1]:
            yield self.probe(self.numbers.large[:4], setting, feature="large")


class _Vector(_Builder):
    def values(self) -> Iterator[Probe]:
        few = self.numbers.few
        near_the_edge = (few[:3] / 10 - 9).round(6)
        for scores in (few[:3], few[4:], few[[0, 1, 1, 2]], near_the_edge, -near_the_edge):
            yield self.probe(scores)
        yield self.probe(np.array([10.0, -10.0, few[0]]))
        yield self.probe(self.numbers.many[:7])

    def variants(self) -> Iterator[Probe]:
        few, many = self.numbers.few, self.numbers.many
        for scores in (few[:4].reshape(2, 2), few.reshape(2, 3), few.reshape(3, 2)):
            yield self.probe(scores)
        yield self.probe(many[:9].reshape(3, 3))
        yield self.probe(many[:22].reshape(2, 11))

    def inputs(self) -> Iterator[Probe]:
        few, integers = self.numbers.few, self.numbers.integers
        yield self.probe(integers[:3], feature="integers")
        yield self.probe(few[1:4])
        if not self.exercise.is_derivative:
            yield self.probe(integers.reshape(2, 3), feature="integers")
            yield self.probe(few[:3].reshape(1, 3), feature="shape")
            yield self.probe(few[:3].reshape(3, 1), feature="shape")

    def stability(self) -> Iterator[Probe]:
        few = self.numbers.few[:3]
        rows = [few + 990, few - 990, np.array([-1000.0, 1000.0, -1000.0])]
        if not self.exercise.is_derivative:
            rows.append(np.array([few + 990, few - 990, few]))
        return (self.probe(scores, feature="large") for scores in rows)


class _Regression(_Builder):
    def pair(self) -> tuple[Array, Array]:
        return self.numbers.few[:3], self.numbers.few[3:]

    def values(self) -> Iterator[Probe]:
        few, many = self.numbers.few, self.numbers.many
        yield self.probe(*self.pair())
        yield self.probe(few[:2], few[1:3])
        yield self.probe(few[:1], few[1:2])
        yield self.probe(few[:3], few[:3].copy())
        yield self.probe(few[:3], few[:3] + few[3:] / 700)
        yield self.probe(np.array([10.0, -10.0]), np.array([-10.0, 10.0]))
        yield self.probe(many, np.roll(many, 3))

    def inputs(self) -> Iterator[Probe]:
        y_true, y_pred = self.pair()
        for index in (0, 1):
            yield self.probe(float(y_true[index]), float(y_pred[index]), feature="number")
        yield self.probe(np.array(y_true[0]), np.array(y_pred[0]), feature="number")
        yield from self.with_integers()
        yield self.probe(y_true[:, None], y_pred[:, None], feature="shape")
        # For a loss, it is a matter of convention what the examples of any other matrix are.
        if self.exercise.is_derivative:
            yield self.probe(y_true[None], y_pred[None], feature="shape")
            wide = [np.array([row, row[::-1]]) for row in (y_true, y_pred)]
            yield self.probe(*wide, feature="shape")

    def with_integers(self) -> Iterator[Probe]:
        integers = self.numbers.integers
        yield self.probe(integers[:3], integers[3:], feature="integers")
        yield self.probe(integers[:3], self.numbers.few[3:], feature="integers")

    def stability(self) -> Iterator[Probe]:
        large = self.numbers.large
        yield self.probe(large[:3], large[1:4], feature="large")


class _Binary(_Regression):
    def pair(self) -> tuple[Array, Array]:
        return np.array([1.0, 0.0, 1.0]), self.numbers.probabilities[:3]

    def cases(self) -> Iterator[tuple[Array, Array]]:
        chances, edges = self.numbers.probabilities, np.array([_NEAR_ZERO, 1 - _NEAR_ZERO])
        yield self.pair()
        yield np.zeros(2), chances[3:5]
        yield np.ones(1), chances[5:6]
        yield (self.numbers.many[:22] > 0).astype(float), chances[:22]
        yield np.array([1.0, 0.0]), edges
        yield np.array([0.0, 1.0]), edges

    def values(self) -> Iterator[Probe]:
        return (self.probe(*case) for case in self.cases())

    def fine_guard(self) -> Iterator[Probe]:
        """Predictions next to 0, where even a small guard shows."""
        yield self.probe(*list(self.cases())[-2], feature="guard", guard=FINE_GUARD)

    def fine_values(self) -> Iterator[Probe]:
        return (self.probe(*case, guard=FINE_GUARD) for case in self.cases())

    def with_integers(self) -> Iterator[Probe]:
        y_true, y_pred = self.pair()
        yield self.probe(y_true.astype(int), y_pred, feature="integers")

    def as_rows(self, chances: list[float]) -> Array:
        return np.array(chances)

    def stability(self) -> Iterator[Probe]:
        if self.exercise.is_derivative:
            # Close enough to 0 that a guard of 1e-6 shows, and one of 1e-7 is still allowed for.
            y_true, y_pred = self.as_rows([1.0, 0.0]), self.as_rows([3e-7, 1 - 3e-7])
            yield self.probe(y_true, y_pred, feature="guard", guard=FINE_GUARD)
        else:
            for predictions in ([1.0, 0.0], [0.0, 0.0], [1.0, 1.0], [0.0, 1.0]):
                yield self.certain([1.0, 0.0], predictions)
        yield from self.fine_guard()

    def certain(self, labels: list[float], predictions: list[float]) -> Probe:
        least = _WRONG_PREDICTION_COSTS * np.mean(np.not_equal(labels, predictions))
        low, high = (least, np.finfo(float).max) if least else (-1e-5, 1e-5)
        wanted = f"a finite loss over {least:g}" if least else "a loss under 1e-05"
        call = Call((self.as_rows(labels), self.as_rows(predictions)))
        return Probe(call, np.array(least), np.array(low), np.array(high), "certain", wanted)


class _Categorical(_Binary):
    def rows(self, count: int, classes: int) -> tuple[Array, Array]:
        weights = self.numbers.probabilities[: count * classes].reshape(count, classes)
        y_pred = np.maximum((weights / weights.sum(axis=1, keepdims=True)).round(2), 0.01)
        y_pred[np.arange(count), y_pred.argmax(axis=1)] += 1 - y_pred.sum(axis=1)
        # The first label is the class that was thought least likely.
        labels = (y_pred[0].argmin() + np.arange(count) ** 2) % classes
        return np.eye(classes)[labels], y_pred.round(2)

    def cases(self) -> Iterator[tuple[Array, Array]]:
        edges = np.array([[_NEAR_ZERO, _NEAR_ZERO, 1 - 2 * _NEAR_ZERO]] * 2)
        yield self.rows(2, 3)
        yield self.rows(5, 4)
        yield np.eye(3)[:2], edges
        yield np.eye(3)[[2, 2]], edges

    def variants(self) -> Iterator[Probe]:
        return (self.probe(*self.rows(*shape)) for shape in ((3, 3), (3, 2), (2, 11)))

    def inputs(self) -> Iterator[Probe]:
        y_true, y_pred = self.rows(2, 3)
        yield self.probe(y_true.astype(int), y_pred, feature="integers")
        yield self.probe(y_true[:1], y_pred[:1], feature="shape")

    def as_rows(self, chances: list[float]) -> Array:
        return np.array([[chance, 1 - chance] for chance in chances])
