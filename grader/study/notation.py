"""Expressions in plain text, written as the exercises' docstrings write them."""

import re

import sympy
from sympy.printing.str import StrPrinter

from grader.reference.symbolic import Expression, z

_WORDS = {"Total": "sum", "Mean": "mean", "log": "ln"}


def plain(expression: Expression) -> str:
    text = _Plain().doprint(expression).replace("**", "^").replace("*", " * ")
    return re.sub(r"(?<!\d)/|/(?!\d)", " / ", text)


class _Plain(StrPrinter):  # type: ignore[misc]
    def _print_Function(self, call: Expression) -> str:
        name = call.func.__name__
        return f"{_WORDS.get(name, name)}({self.stringify(call.args, ', ')})"

    def _as_ordered_terms(self, total: Expression, order: str | None = None) -> list[Expression]:
        """Write b - a, not -a + b."""
        return sorted(total.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())

    def _print_Relational(self, test: Expression) -> str:
        return str(super()._print_Relational(test.reversed if test.rhs == z else test))

    def _print_exp(self, power: Expression) -> str:
        exponent = self._print(power.args[0])
        return f"e^{exponent}" if power.args[0].is_Symbol else f"e^({exponent})"

    def _print_Piecewise(self, cases: Expression) -> str:
        branches = (
            self._print(value)
            + (" otherwise" if test == sympy.true else f" if {self._print(test)}")
            for value, test in cases.args
        )
        return f"{{{'; '.join(branches)}}}"

    def _print_Float(self, number: Expression) -> str:
        return f"{float(number):.4g}"

    def _print_Infinity(self, _: Expression) -> str:
        return "infinity"

    def _print_NegativeInfinity(self, _: Expression) -> str:
        return "-infinity"
