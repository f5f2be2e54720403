"""The `answer` fixture: one exercise of a submission, as a check sees it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from grader.checks.leniency import second_reading
from grader.checks.mismatch import BadReply, as_numbers
from grader.checks.probes import Batch, Probe, probe
from grader.course.exercises import Exercise
from grader.reference.values import Array
from grader.sandbox.program import Call
from grader.sandbox.session import Calls, Lender, Reply, Session

# Precision is judged at the fixed inputs. Were it judged at seeded ones too, an answer at the edge
# of the tolerance would pass under some seeds and fail under others.
_SEEDED_LEEWAY = 1e-4
_DETOURS = {
    "scalar-only": "Taken one number at a time, ",
    "fixed-rank": "Taken in a shape that it accepts, ",
}


class Answer:
    """Calling it calls the student's function, in the child, and gives plain data back."""

    def __init__(self, exercise: Exercise) -> None:
        self.exercise = exercise

    def begin(
        self, session: Session, seed: int, lenders: Mapping[str, Lender], secret: bool
    ) -> None:
        """Turn to another submission, or to another try at the same one."""
        self.seed = seed
        # Added to the tolerance, both as a fraction and as an amount.
        self.leeway = _SEEDED_LEEWAY if secret else 0.0
        # Signs of fragility that were met along the way. They cost the share for inputs.
        self.slips: list[BadReply] = []
        self.output = ""
        self._session, self._lenders = session, lenders
        self._remembered: dict[tuple[Any, ...], Any] = {}

    def __call__(self, *args: Any) -> Any:
        call = Call(args)
        (reply,) = self.replies([call])
        if reply.error:
            raise BadReply(self.exercise.id, call, reply)
        return reply.value

    def once(self, *args: Any) -> Any:
        """Like a call, but several checks can share the one result."""
        if args not in self._remembered:
            self._remembered[args] = self(*args)
        return self._remembered[args]

    def values(self, *args: Any, shape: tuple[int, ...] | None = None) -> Array:
        """Numbers of this shape, by default the first argument's, even from a fragile answer."""
        (numbers,) = self.all_values([args], shape)
        return numbers

    def all_values(
        self, arguments: Sequence[tuple[Any, ...]], shape: tuple[int, ...] | None = None
    ) -> list[Array]:
        """`values` for several calls, in one exchange."""
        calls, results = [Call(args) for args in arguments], []
        for call, reply in zip(calls, self.replies(calls), strict=True):
            wanted = np.shape(call.args[0]) if shape is None else shape
            numbers = as_numbers(reply.value)
            if numbers is None or numbers.shape != wanted:
                numbers = self.read(probe(call.args, np.full(wanted, np.nan)), reply)[0]
            if numbers is None:
                raise BadReply(self.exercise.id, call, reply)
            results.append(np.asarray(numbers))
        return results

    def expect(self, batch: Batch, strict: bool = False) -> None:
        """Require the right results. Unless `strict`, right mathematics in fragile code passes."""
        replies = self.replies([each.call for each in batch.probes], batch.calls)
        given = [reply.value for reply in replies]
        if [getattr(value, "shape", None) for value in given] == batch.shapes:
            numbers = np.concatenate(given, axis=None)
            if ((batch.low <= numbers) & (numbers <= batch.high)).all():
                return
        for each, reply in zip(batch.probes, replies, strict=True):
            self._judge(each.widened(self.leeway), reply, strict)

    def read(self, each: Probe, reply: Reply) -> tuple[Array | None, str]:
        """The answer's numbers in the probe's shape, and the fragility got round to have them."""
        numbers = as_numbers(reply.value)
        if numbers is not None and numbers.size == 1 and self._returns_one_number(each):
            numbers = numbers.reshape(())
        if each.holds(numbers):
            return numbers, ""
        second = second_reading(self.exercise, each, reply, numbers, self.replies)
        return second or (numbers if each.fits(numbers) else None, "")

    def replies(self, calls: Sequence[Call], packed: Calls | None = None) -> list[Reply]:
        replies = self._session.call(self.exercise.id, packed or Calls(calls), self._lenders)
        self.output = self.output or self._session.output
        for call, reply in zip(calls, replies, strict=True):
            if reply.mutated:
                self.slip(BadReply(self.exercise.id, call, reply), "mutates-input")
        return replies

    def _returns_one_number(self, each: Probe) -> bool:
        formula = self.exercise.formula
        is_elementwise = formula and (self.exercise.is_derivative or not formula.is_loss)
        return each.expected.ndim == 0 and not is_elementwise

    def _judge(self, each: Probe, reply: Reply, strict: bool) -> None:
        numbers, fragility = self.read(each, reply)
        is_right = each.holds(numbers)
        if is_right and not fragility:
            return
        failure = BadReply(self.exercise.id, each.call, reply, each)
        if is_right and not strict:
            self.slip(failure, fragility)
            return
        if fragility and not is_right and not strict:
            # The wrong numbers matter more than the way in which they had to be got.
            failure.reply = Reply(numbers, None, False)
            failure.preface = _DETOURS.get(fragility, "") if reply.error else ""
        raise failure

    def slip(self, slip: BadReply, mistake: str) -> None:
        if all(earlier.mistake != mistake for earlier in self.slips):
            slip.mistake = mistake
            self.slips.append(slip)
