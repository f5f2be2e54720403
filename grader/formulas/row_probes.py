"""The probes of a formula whose examples are rows."""

from collections.abc import Iterator

import numpy as np

from grader.formulas.builder import Builder, Probes, rolled
from grader.formulas.inputs import NEAR_ZERO
from grader.formulas.number_probes import Examples
from grader.probes import Array, Feature, Probe


def _as_rows(builder: Builder, scores: Array) -> list[Array]:
    """Each input in the shape of `scores`, which the first real one is."""
    shape, inputs = scores.shape, []
    count, classes = (1, *shape)[-2:]
    for number, (domain, own) in enumerate(zip(builder.domains, builder.pools, strict=True)):
        earlier = builder.domains[:number].count(domain)
        chances = np.resize(rolled(builder.numbers.probabilities, 3 * earlier), (count, classes))
        if domain == "distribution":
            rows = np.maximum((chances / chances.sum(axis=1, keepdims=True)).round(2), 0.01)
            rows[np.arange(count), rows.argmax(axis=1)] += 1 - rows.sum(axis=1)
            inputs.append(rows.round(2).reshape(shape))
        elif domain == "one-hot":
            # The first label is the class that was thought least likely.
            labels = (chances[0].argmin() + np.arange(count) ** 2) % classes
            inputs.append(np.eye(classes, dtype=scores.dtype)[labels].reshape(shape))
        elif domain in ("real", "positive"):
            moved = rolled(scores, earlier) + earlier
            inputs.append(moved if domain == "real" else np.abs(moved) + (moved == 0))
        else:
            inputs.append(np.resize(rolled(own.few, earlier), shape))
    return inputs


class Rows(Builder):
    """An activation of a whole row. Its Jacobian takes one row at a time."""

    def of(self, scores: Array, *setting: float, feature: Feature = "") -> Probe | None:
        is_too_many = scores.ndim == 2 and self.exercise.is_derivative
        return (
            None if is_too_many else self.probe(*_as_rows(self, scores), *setting, feature=feature)
        )

    def values(self) -> Probes:
        few = self.numbers.few
        near_the_edge = (few[:3] / 10 - 9).round(6)
        yield from map(
            self.of, (few[:3], few[4:], few[[0, 1, 1, 2]], near_the_edge, -near_the_edge)
        )
        yield from map(self.of, (np.array([10.0, -10.0, few[0]]), self.numbers.many[:7]))

    def variants(self) -> Probes:
        few, many = self.numbers.few, self.numbers.many
        yield from map(self.of, (few[:4].reshape(2, 2), few.reshape(2, 3), few.reshape(3, 2)))
        yield from map(self.of, (many[:9].reshape(3, 3), many[:22].reshape(2, 11)))
        yield from (self.of(few[:4], *setting) for setting in self.settings())

    def inputs(self) -> Probes:
        few, integers = self.numbers.few, self.numbers.integers
        yield self.of(integers[:3], feature="integers")
        yield self.of(few[1:4])
        yield self.of(integers.reshape(2, 3), feature="integers")
        yield from (self.of(few[:3].reshape(shape), feature="shape") for shape in ((1, 3), (3, 1)))
        yield from self.by_keyword(_as_rows(self, few[:3]))

    def stability(self) -> Probes:
        few = self.numbers.few[:3]
        rows = [few + 990, few - 990, np.array([-1000.0, 1000.0, -1000.0])]
        for scores in (
            [*rows, np.array([*rows[:2], few])] if len(self.columns("large", 0)[0]) else ()
        ):
            yield self.of(scores, feature="large")


class ExampleRows(Examples):
    """A loss whose examples are rows."""

    def rows(self, *shape: int) -> list[Array]:
        return _as_rows(self, np.resize(np.append(self.numbers.few, self.numbers.many), shape))

    def first(self) -> list[Array]:
        return self.rows(2, 3)

    def cases(self) -> Iterator[list[Array]]:
        yield self.first()
        yield self.rows(5, 4)
        for labels in ([0, 1], [2, 2]) if self.formula.domain == "distribution" else ():
            yield self.with_rows(np.eye(3)[labels], [[NEAR_ZERO, NEAR_ZERO, 1 - 2 * NEAR_ZERO]] * 2)

    def with_rows(self, labels: Array, chances: list[list[float]]) -> list[Array]:
        pairs = zip(self.domains, self.rows(*labels.shape), strict=True)
        inputs = [labels if domain in ("one-hot", "label") else rows for domain, rows in pairs]
        inputs[self.formula.position] = np.array(chances)
        return inputs

    def with_chances(self, chances: list[float]) -> list[Array]:
        return self.with_rows(np.eye(2), [[chance, 1 - chance] for chance in chances])

    def variants(self) -> Probes:
        yield from (self.probe(*self.rows(*shape)) for shape in ((3, 3), (3, 2), (2, 11)))
        yield from (self.probe(*self.rows(5, 4), *setting) for setting in self.settings())

    def inputs(self) -> Probes:
        yield self.probe(*_as_rows(self, self.numbers.integers.reshape(2, 3)), feature="integers")
        yield self.probe(*(rows[:1] for rows in self.first()), feature="shape")
        yield from self.by_keyword(self.first())

    def stability(self) -> Probes:
        few = self.numbers.few[:3]
        if len(self.columns("large", 0)[0]):
            scores = np.array([few + 990, few - 990, [-1000.0, 1000.0, -1000.0]])
            yield self.probe(*_as_rows(self, scores), feature="large")
        yield from self.near_certainty()
