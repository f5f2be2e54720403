"""The probes of a formula whose examples are single numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from grader.formulas.builder import FINE_GUARD, Builder, Inputs, Probes
from grader.formulas.inputs import NEAR_ZERO
from grader.probes import Array, Feature, Probe
from grader.sandbox.calls import Call

# A prediction that is certain and wrong must cost at least what one this far from certain does.
_CERTAIN = np.exp(-15)


class Entrywise(Builder):
    def values(self) -> Probes:
        yield self.probe(*(few[:3] for few in self.columns("few", 3)))
        yield self.probe(*self.columns("many", 3))
        yield from self.around_kinks()

    def variants(self) -> Probes:
        for setting in self.settings():
            yield self.probe(*self.columns("many", 3), *setting)
            yield from self.around_kinks(*setting)

    def inputs(self) -> Probes:
        few, integers = self.columns("few", 3), self.columns("integers", 3)
        has_integers = len(integers[0]) > 0
        zero = [[0.0] * len(few)] if set(self.domains) == {"real"} else []
        second, first = ([float(column[at]) for column in few] for at in (1, 0))
        kinds: dict[Feature, list[Any]] = {
            "number": [second, first, *zero, *([*map(np.array, n)] for n in (first, second))],
            "": [[column[1:4] for column in few]],
            "integers": [[c[p] for c in integers] for p in (np.s_[:4], np.s_[1:]) if has_integers],
            "shape": [
                [column[part].reshape(shape) for column in few]
                for part, shape in ((np.s_[:], (2, 3)), (np.s_[:3], (3, 1)), (np.s_[1:4], (1, 3)))
            ],
        }
        for feature, cases in kinds.items():
            for inputs in cases[: 1 if self.numbers.is_drawn else None]:
                yield self.probe(*inputs, feature=feature)
        for setting in self.settings()[:1] if has_integers else ():
            yield self.probe(*integers, *setting, feature="integers")
        yield from self.by_keyword(few)

    def stability(self) -> Probes:
        large = self.columns("large", 1)
        if len(large[0]):
            yield self.probe(*large, feature="large")
            for setting in self.settings()[:1]:
                yield self.probe(*(column[:4] for column in large), *setting, feature="large")
            yield from _as_python_floats(self, large)


def _as_python_floats(source: Builder, large: list[Array]) -> Probes:
    """Where NumPy gives inf and goes on, Python's own floats raise OverflowError."""
    for at in () if source.numbers.is_drawn else (0, 1):
        yield source.probe(*(float(column[at]) for column in large), feature="large")


class Examples(Builder):
    """A loss whose examples are single numbers."""

    def first(self) -> list[Array]:
        return [few[:3] for few in self.columns("few", 3)]

    def cases(self) -> Iterator[list[Array]]:
        few = self.columns("few", 3)
        yield self.first()
        yield [column[3:5] for column in few]
        yield [column[5:] for column in few]
        if len(set(self.domains)) == 1 < len(few):
            yield [few[0][:3]] * len(few)
            yield [few[0][:3] + number * few[0][3:] / 700 for number in range(len(few))]
        yield self.columns("many", 3)
        yield [each.edges for each in self.pools]
        yield [each.edges[:: 1 if number else -1] for number, each in enumerate(self.pools)]

    def values(self) -> Probes:
        yield from (self.probe(*case) for case in self.cases())
        yield from self.around_kinks()

    def variants(self) -> Probes:
        for setting in self.settings():
            yield self.probe(*self.first(), *setting)
            yield self.probe(*self.columns("many", 3), *setting)
            yield from self.around_kinks(*setting)

    def inputs(self) -> Probes:
        first, integers = self.first(), self.columns("integers", 3)
        for at in (0, 1):
            yield self.probe(*(float(column[at]) for column in first), feature="number")
        yield self.probe(*(np.array(column[0]) for column in first), feature="number")
        if len(integers[0]):
            yield self.probe(*(column[:3] for column in integers), feature="integers")
            if all(each.integers is not None for each in self.pools):
                yield self.probe(integers[0][:3], *first[1:], feature="integers")
        yield self.probe(*(column[:, None] for column in first), feature="shape")
        # For a loss, it is a matter of convention what the examples of any other matrix are.
        if not self.exercise.gives_one_number:
            yield self.probe(*(column[None] for column in first), feature="shape")
            yield self.probe(*(np.array([c, c[::-1]]) for c in first), feature="shape")
        yield from self.by_keyword(first)

    def stability(self) -> Probes:
        large = self.columns("large", -1)
        if len(large[0]):
            # The second has each label with the other sign.
            yield self.probe(*(column[:3] for column in large), feature="large")
            yield self.probe(large[0][:3], *(column[1:4] for column in large[1:]), feature="large")
            for middle in () if self.numbers.is_drawn else (np.s_[6:12], np.s_[16:22]):
                yield self.probe(*(column[middle] for column in large), feature="large")
            yield from _as_python_floats(self, large)
        yield from self.near_certainty()

    def with_chances(self, chances: list[float]) -> list[Array]:
        """Two examples, with these predictions, of which the first turned out a yes."""
        inputs = [np.sort(each.edges)[::-1] for each in self.pools]
        inputs[self.formula.position] = np.array(chances)
        return inputs

    def needs_guard(self) -> bool:
        if self.formula.domain not in ("probability", "distribution"):
            return False
        return not np.isfinite(self.function.in_floats(*self.with_chances([0.0, 1.0]))).all()

    def guard_allowance(self, args: Inputs, right: Array, guard: float) -> Any:
        """How far a guard can move the result, if it is both clipped and added."""
        at = self.formula.position
        if not self.is_guarded:
            return self.logit_allowance(np.asarray(args[at], float))
        chances = np.asarray(args[at])
        if self.exercise.is_derivative:
            return 2 * guard * np.abs(right) / (chances * (1 - chances))
        steps = 1e-9 * np.eye(chances.size).reshape(-1, *chances.shape)
        moved = [self.function.in_floats(*args[:at], chances + s, *args[at + 1 :]) for s in steps]
        return 2 * guard * np.abs(np.array(moved) - self.function.in_floats(*args)).sum(0) / 1e-9

    def logit_allowance(self, scores: Array) -> Any:
        """A classifier's scores may be turned into probabilities, which are then guarded."""
        has_labels = not {"label", "one-hot"}.isdisjoint(self.domains)
        if self.formula.domain != "real" or not has_labels or "log(" not in self.function.source:
            return 0.0
        lead = np.ptp(scores) if self.formula.has_rows else np.abs(scores).max()
        return 0.0 if lead > 20 else 2 * FINE_GUARD * (2 + np.exp(lead))

    def near_certainty(self) -> Probes:
        """None of these turns on the seed, so the hidden checks do not repeat them."""
        if self.numbers.is_drawn or not self.is_guarded:
            return
        if self.exercise.is_derivative:
            # Close enough to 0 that a guard of 1e-6 shows, and one of 1e-7 is still allowed for.
            inputs = self.with_chances([3e-7, 1 - 3e-7])
            yield self.probe(*inputs, feature="guard", guard=FINE_GUARD)
        elif self.formula.has_mean:
            yield from map(self.certain, ([1.0, 0.0], [0.0, 0.0], [1.0, 1.0], [0.0, 1.0]))
        yield from self.fine_guard()

    def certain(self, chances: list[float]) -> Probe:
        guards = (_CERTAIN, 1e-15)
        least, most = (
            float(self.right(*self.with_chances(np.clip(chances, g, 1 - g).tolist())))
            for g in guards
        )
        low, high = float(np.floor(least * 100) / 100), float(np.finfo(float).max)
        wanted = f"a finite loss over {low:g}"
        if abs(most - least) < 1e-5:
            least = round(most, 9)
            low, high = least - 1e-5, least + 1e-5
            wanted = f"a loss of {least:g}" if least else "a loss under 1e-05"
        elif most < least:
            low, high, wanted = -high, least + 0.01, f"a finite loss under {least:g}"
        call = Call(tuple(self.with_chances(chances)))
        return Probe(call, np.array(least), np.array(low), np.array(high), "certain", wanted)

    def fine_guard(self) -> Probes:
        """Predictions next to 0, where even a small guard shows."""
        inputs = self.with_chances([NEAR_ZERO, 1 - NEAR_ZERO])
        yield self.probe(*inputs, feature="guard", guard=FINE_GUARD)

    def fine_values(self) -> Probes:
        return (self.probe(*case, guard=FINE_GUARD) for case in self.cases())
