"""The `answer` fixture: one exercise of a submission, as a check sees it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from grader.checks.leniency import second_reading, with_defaults
from grader.checks.mismatch import BadReply, Mismatch
from grader.course import DEFAULT_LIMITS, Course, Exercise
from grader.course.exercises import FormulaExercise
from grader.course.tables import table
from grader.probes import Array, Batch, Practice, Probe, as_numbers, probe
from grader.sandbox.calls import Call, Calls, Reply
from grader.sandbox.connection import Lender
from grader.sandbox.program import Candidate, outside_libraries
from grader.sandbox.session import Session

# Precision is judged at the fixed inputs. Were it judged at seeded ones too, an answer at the edge
# of the tolerance would pass under some seeds and fail under others.
_SEEDED_LEEWAY = 1e-4
_PLAIN_FORMULA_SECONDS = 1.0
_DETOURS = {
    "scalar-only": "Taken one number at a time, ",
    "fixed-rank": "Taken in a shape that it accepts, ",
}


class Answer:
    """Calling it calls the student's function, in the child, and gives plain data back.

    Each try at an exercise has one of its own.
    """

    def __init__(
        self,
        course: Course,
        exercise: Exercise,
        session: Session,
        seed: int,
        is_secret: bool = False,
        lenders: Mapping[str, Lender] | None = None,
    ) -> None:
        self.course, self.exercise, self.seed = course, exercise, seed
        # Added to the tolerance, both as a fraction and as an amount.
        self.leeway = _SEEDED_LEEWAY if is_secret else 0.0
        # By mistake, the first sign of it that was met. These cost the share for inputs.
        self.fragilities: dict[str, BadReply] = {}
        self.output = ""
        # Until it is seen that passing the stub's defaults does not help.
        self.may_have_other_defaults = True
        self.asked: list[Calls] = []
        self._session, self._lenders = session, lenders
        self._remembered: dict[tuple[Any, ...], Reply] = {}

    @property
    def practice(self) -> Practice:
        found: Practice = table(self.course, "practice", self.exercise.id)
        return found

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        call = Call(args, kwargs or None)
        return self._value(call, self.replies([call])[0])

    def once(self, *args: Any) -> Any:
        """Like a call, but several checks share the one result."""
        if args not in self._remembered:
            (self._remembered[args],) = self.replies([Call(args)])
        return self._value(Call(args), self._remembered[args])

    def values(self, *args: Any, shape: tuple[int, ...] | None = None) -> Array:
        """Numbers of this shape, by default the first argument's, even from a fragile answer."""
        (numbers,) = self.all_values([args], shape)
        return numbers

    def all_values(
        self, arguments: Sequence[tuple[Any, ...]], shape: tuple[int, ...] | None = None
    ) -> list[Array]:
        """`values` for several calls, in one exchange."""
        calls, results = [Call(args) for args in arguments], []
        # Another default costs its share once, so it must not spoil these values too.
        spelled_out = [call for each in calls if (call := with_defaults(self.exercise, each))]
        replies = self.replies([*calls, *spelled_out])
        if len(spelled_out) == len(calls):
            pairs = zip(replies, replies[len(calls) :], strict=False)
            replies = [plain if second.error else second for plain, second in pairs]
        for call, reply in zip(calls, replies, strict=False):
            one_number = (
                isinstance(self.exercise, FormulaExercise) and self.exercise.gives_one_number
            )
            usual = np.shape(call.args[0]) if call.args and not one_number else ()
            wanted = usual if shape is None else shape
            numbers = as_numbers(reply.value)
            if numbers is None or numbers.shape != wanted:
                numbers = self.read(probe(call.args, np.full(wanted, np.nan)), reply)[0]
            if numbers is None:
                raise Mismatch(self._bad(call, reply))
            results.append(np.asarray(numbers))
        return results

    def expect(self, batch: Batch, strict: bool = False) -> None:
        """Require the right results. Unless `strict`, right mathematics in fragile code passes."""
        if not batch.probes:
            return
        if batch.nodes and not self._lenders:
            numbers = self._session.numbers_ahead(self.exercise.id, batch.calls, batch.nodes)
            if numbers is not None and batch.accepts(numbers):
                self.asked.append(batch.calls)
                return
        replies = self.replies_to(batch)
        given: list[Any] = [p.numbers(r.value) for p, r in zip(batch.probes, replies, strict=True)]
        has_shapes = all(map(Probe.fits, batch.probes, given))
        if has_shapes and batch.accepts(np.concatenate(given, axis=None)):
            return
        for each, reply in zip(batch.probes, replies, strict=True):
            if failure := self._judged(each.widened(self.leeway), reply, strict):
                raise Mismatch(replace(failure, among=(batch, replies)))

    def read(self, each: Probe, reply: Reply, as_called: bool = False) -> tuple[Array | None, str]:
        """The answer's numbers in the probe's shape, and the fragility got round to have them.

        With `as_called`, numbers that have that shape already are taken as they are.
        """
        numbers, exercise = each.numbers(reply.value), self.exercise
        keeps_shape = isinstance(exercise, FormulaExercise) and not exercise.gives_one_number
        if numbers is not None and numbers.size == 1 and not each.expected.ndim and not keeps_shape:
            numbers = numbers.reshape(())
        if each.fits(numbers) if as_called else each.holds(numbers):
            return numbers, ""
        second = second_reading(self, each, reply, numbers)
        return second or (numbers if each.fits(numbers) else None, "")

    def replies(self, calls: Sequence[Call], packed: Calls | None = None) -> list[Reply]:
        self.asked.append(packed or Calls(calls))
        replies = self._session.call(
            self.exercise.id, self.asked[-1], self._lenders, self._seconds()
        )
        self.output = self.output or self._session.output
        for call, reply in zip(calls, replies, strict=True):
            if reply.mutated:
                self._note_fragility(self._bad(call, reply), "mutates-input")
        return replies

    def replies_to(self, batch: Batch) -> list[Reply]:
        return self.replies([each.call for each in batch.probes], batch.calls)

    @property
    def candidate(self) -> Candidate | None:
        """The definition that is called, if there is one."""
        return self._session.candidate(self.exercise.id)

    def _seconds(self) -> float | None:
        """A formula in plain NumPy takes microseconds, so a loop in one is cut short."""
        candidate, usual = self.candidate, DEFAULT_LIMITS["call_seconds"]
        if not isinstance(self.exercise, FormulaExercise) or not candidate:
            return None
        is_plain = not outside_libraries(
            [*candidate.libraries, *candidate.borrowed_libraries, *self._session.libraries]
        )
        return _PLAIN_FORMULA_SECONDS if is_plain and self.course.call_seconds == usual else None

    def _value(self, call: Call, reply: Reply) -> Any:
        if reply.error:
            raise Mismatch(self._bad(call, reply))
        return reply.value

    def _bad(self, call: Call, reply: Reply, each: Probe | None = None) -> BadReply:
        numbers = each.numbers(reply.value) if each else None
        return BadReply(name=self.exercise.id, call=call, reply=reply, probe=each, numbers=numbers)

    def _judged(self, each: Probe, reply: Reply, strict: bool) -> BadReply | None:
        numbers, fragility = self.read(each, reply)
        is_right = each.holds(numbers)
        if is_right and not fragility:
            return None
        failure = self._bad(each.call, reply, each)
        if is_right and not strict:
            self._note_fragility(failure, fragility)
            return None
        if fragility and not strict:
            # The wrong numbers matter more than the way in which they had to be got.
            preface = _DETOURS.get(fragility, "") if reply.error else ""
            failure = replace(
                failure, reply=Reply(numbers, None, False), numbers=numbers, preface=preface
            )
        return failure

    def _note_fragility(self, sign: BadReply, mistake: str) -> None:
        if mistake not in self.fragilities:
            self.fragilities[mistake] = replace(sign, mistake=mistake)
