"""Expressions in plain text, written as the exercises' docstrings write them."""

import re

import sympy

from grader.reference.printers import PlainPrinter
from grader.reference.symbolic import Expression


def plain(expression: Expression) -> str:
    text = _Plain().doprint(expression).replace("**", "^").replace("*", " * ")
    return re.sub(r"(?<!\d)/|/(?!\d)", " / ", text)


class _Plain(PlainPrinter):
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
