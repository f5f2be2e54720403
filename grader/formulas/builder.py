"""What all layouts of a formula's probes share: the accepted band, parameters and kinks."""

from collections.abc import Iterable, Iterator
from itertools import cycle
from typing import Any

import numpy as np

from grader.course.exercises import FormulaExercise, Parameter
from grader.formulas.inputs import Numbers, pool
from grader.formulas.values import Reference
from grader.probes import Array, Batch, Feature, Probe, probe
from grader.sandbox.calls import Call

# The largest guard against log(0) that is right, and the largest that is merely fragile.
FINE_GUARD = 1e-7
COARSE_GUARD = 1e-5
_LARGEST = 1e150

Inputs = tuple[Any, ...]
Probes = Iterator[Probe | None]


class Builder:
    def __init__(
        self, exercise: FormulaExercise, right: Reference, function: Reference, numbers: Numbers
    ) -> None:
        self.exercise, self.formula, self.numbers = exercise, exercise.formula, numbers
        self.right, self.function = right, function
        self.domains = [domain for _, domain in self.formula.inputs]
        self.pools = [pool(domain, numbers) for domain in self.domains]
        self.is_guarded = self.needs_guard()

    def batch(self, kind: str) -> Batch:
        return Batch(each for each in getattr(self, kind)() if each)

    def batches(self) -> dict[str, Batch]:
        kinds = ["values", "variants", "inputs", "stability"]
        kinds += ["fine_guard", "fine_values"] * self.is_guarded
        return {kind: batch for kind in kinds if (batch := self.batch(kind)).probes}

    def values(self) -> Probes:
        raise NotImplementedError

    def covers_its_inputs(self) -> bool:
        """Whether it has a value at nearly every number of its domains. A pole may be left out."""
        if self.formula.has_rows:
            return all(self.values())
        examples = zip(*self.columns("many", 3), strict=True)
        values = [self.function.in_floats(*example) for example in examples]
        return bool(np.isnan(values).mean() < 0.2)

    def probe(self, *args: Any, feature: Feature = "", guard: float = COARSE_GUARD) -> Probe | None:
        """None where the formula has no ordinary value."""
        args = self.off_the_jumps(args) if self.exercise.is_derivative else args
        right = self.right(*args)
        is_usable = np.abs(right) < _LARGEST
        if not is_usable.all():
            if not self.formula.is_entrywise or not is_usable.any():
                return None
            picks = np.where(is_usable.ravel(), np.arange(right.size), is_usable.argmax())
            picked = (a.ravel()[picks].reshape(a.shape) if np.ndim(a) else a for a in args)
            return self.probe(*picked, feature=feature, guard=guard)
        found = probe(args, right, feature, self.guard_allowance(args, right, guard))
        if not (at_kink := self.right.breaks(*args)).any():
            return found
        # At a kink, either side's value is right, and anything between.
        sides = [probe(args, side) for side in self.right.beside(*args)]
        low = np.where(at_kink, np.fmin.reduce([p.low for p in (found, *sides)]), found.low)
        high = np.where(at_kink, np.fmax.reduce([p.high for p in (found, *sides)]), found.high)
        return found._replace(low=low, high=high)

    def off_the_jumps(self, args: Inputs) -> Inputs:
        """A function has no slope where it jumps."""
        at, jumps = self.formula.position, self.function.breaks(*args)
        if not jumps.any() or jumps.shape != np.shape(args[at]):
            return args
        moved = np.asarray(args[at] + jumps)
        return (
            *args[:at],
            moved if isinstance(args[at], np.ndarray) else moved.item(),
            *args[at + 1 :],
        )

    def needs_guard(self) -> bool:
        return False

    def guard_allowance(self, args: Inputs, right: Array, guard: float) -> Any:
        return 0.0

    def columns(self, field: str, shift: int) -> list[Any]:
        """Each input's numbers of one sort, shifted so that two inputs of one domain differ.

        An input that has none of that sort gets ordinary ones.
        """
        found = [getattr(each, field) for each in self.pools]
        size = max((len(each) for each in found if each is not None), default=0)
        return [
            rolled(np.resize(each.few, size) if own is None else own, shift * number)
            for number, (each, own) in enumerate(zip(self.pools, found, strict=True))
        ]

    def settings(self) -> list[tuple[float, ...]]:
        """Each parameter takes the fractions in another order."""
        fractions, found = self.numbers.fractions, []
        for start in range(len(fractions)) if self.formula.parameters else ():
            chosen = zip(
                self.formula.parameters, cycle(fractions[start:] + fractions[:start]), strict=False
            )
            found.append(tuple(_setting(each, part) for each, part in chosen))
        return found

    def by_keyword(self, inputs: Iterable[Any]) -> Probes:
        for setting in self.settings()[:1]:
            if found := self.probe(*inputs, *setting, feature="keyword"):
                count = len(self.pools)
                keywords = dict(zip(self.formula.arguments[count:], setting, strict=True))
                yield found._replace(call=Call(found.call.args[:count], keywords))

    def around_kinks(self, *setting: float) -> Probes:
        """Drawn numbers cannot land between a kink and these, but for the odd chance."""
        if self.numbers.is_drawn or self.formula.has_rows:
            return
        at = self.formula.position
        low, high = sorted(self.pools[at].edges.tolist())
        for example in zip(
            *(column[:2].tolist() for column in self.columns("few", 3)), strict=True
        ):
            kinks = self.right.kinks(low, high, *example, *setting)
            if near := [round(kink + step, 9) for kink in kinks for step in (-0.001, 0, 0.001)]:
                inputs = [np.full(len(near), value) for value in example]
                inputs[at] = np.clip(near, low, high)
                yield self.probe(*inputs, *setting)
            if len(example) == 1:
                return


def rolled(numbers: Array, shift: int) -> Array:
    return np.roll(numbers, shift) if shift else numbers


def _setting(parameter: Parameter, fraction: float) -> float:
    """A range that is written in whole numbers, with some between its ends, is one of those."""
    _, default, low, high = parameter
    value = low + fraction * (high - low)
    if all(isinstance(each, int) for each in (default, low, high)) and high - low > 1:
        return round(value)
    digits = 2 + max(0, -int(np.floor(np.log10(high - low))) - 1)
    return min(max(round(value, digits), low), high)
