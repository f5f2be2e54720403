"""SymPy printers that know `Total` and `Mean`, and write cases as people do."""

import html
import re
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.mathml import MathMLPresentationPrinter
from sympy.printing.str import StrPrinter

from grader.formulas.symbolic import Expression

_WORDS = {"Total": "sum", "Mean": "mean", "RowMax": "max", "log": "ln", "Abs": "abs"}


def latex(expression: Expression) -> str:
    names = {
        each: rf"y_\mathrm{{{each.name[2:]}}}"
        for each in expression.free_symbols
        if each.name.startswith("y_")
    }
    return str(_Latex({"ln_notation": True, "symbol_names": names}).doprint(expression))


def mathml(expression: Expression, tail: str = "") -> str:
    body = _MathML({"ln_notation": True}).doprint(expression).replace(">-<", ">−<")
    return f'<math displaystyle="true"><mrow>{body}{tail}</mrow></math>'


def plain(expression: Expression) -> str:
    """For use within a sentence."""
    if not isinstance(expression, sympy.Piecewise):
        return str(_Plain().doprint(expression)).replace("**", "^")
    *tested, (last, _) = [tuple(map(plain, case)) for case in expression.args]
    return ", ".join([*(f"{value} where {test}" for value, test in tested), f"else {last}"])


def spaced(expression: Expression) -> str:
    """For a line of its own, as docstrings write it."""
    text = _Plain().doprint(expression).replace("**", "^").replace("*", " * ")
    return re.sub(r"(\^[\d.]+)/|(?<!\d)/|/(?!\d)", r"\1 / ", text)


def _is_lone_setting(test: Expression) -> bool:
    """SymPy sorts the sides by name. Inputs have shorter ones than parameters."""
    return bool(
        test.lhs.is_Symbol
        and not test.rhs.is_number
        and (not test.rhs.is_Symbol or len(test.rhs.name) < len(test.lhs.name))
    )


class _AsWrittenByHand:
    """Positive terms go first, as in y_true - y_pred, and z goes on the left of a comparison."""

    def _as_ordered_terms(self, total: Expression, order: str | None = None) -> list[Expression]:
        return sorted(
            total.as_ordered_terms(), key=lambda t: (t.could_extract_minus_sign(), not t.is_Number)
        )

    def _print_Relational(self, test: Expression) -> Any:
        turned = test.reversed if test.lhs.is_number or _is_lone_setting(test) else test
        return super()._print_Relational(turned)  # type: ignore[misc]


class _Plain(_AsWrittenByHand, StrPrinter):  # type: ignore[misc]
    def _print_Function(self, call: Expression) -> str:
        name = call.func.__name__
        return f"{_WORDS.get(name, name)}({self.stringify(call.args, ', ')})"

    def _print_Max(self, call: Expression) -> str:
        return str(self._print_LatticeOp(call)).replace("Max", "max").replace("Min", "min")

    _print_Min = _print_Max

    def _print_exp(self, power: Expression) -> str:
        exponent = self._print(power.args[0])
        return f"e^{exponent}" if power.args[0].is_Symbol else f"e^({exponent})"

    def _print_Exp1(self, _: Expression) -> str:
        return "e"

    def _print_Float(self, number: Expression) -> str:
        """With every digit, since students copy it; but without the dust that arithmetic leaves."""
        short = f"{float(number):.15g}"
        return short if len(short) < 14 else repr(float(number))

    def _print_And(self, tests: Expression) -> str:
        return str(super()._print_And(tests)).replace(" & ", " and ")

    def _print_Or(self, tests: Expression) -> str:
        return str(super()._print_Or(tests)).replace(" | ", " or ")

    def _print_Equality(self, test: Expression) -> str:
        return f"{self._print(test.lhs)} = {self._print(test.rhs)}"

    def _print_Piecewise(self, cases: Expression) -> str:
        branches = (
            self._print(value)
            + (" otherwise" if test == sympy.true else f" if {self._print(test)}")
            for value, test in cases.args
        )
        return f"{{{'; '.join(branches)}}}"


class _Latex(_AsWrittenByHand, LatexPrinter):  # type: ignore[misc]
    def _print_AppliedUndef(self, call: Expression, exp: str | None = None) -> str:
        name = _WORDS.get(call.name, call.name).replace("_", r"\_")
        inside = ", ".join(map(self._print, call.args))
        return rf"\operatorname{{{name}}}\left({inside}\right)" + (f"^{{{exp}}}" if exp else "")


class _MathML(_AsWrittenByHand, MathMLPresentationPrinter):  # type: ignore[misc]
    def _element(self, tag: str, *children: Any, **attributes: str) -> Any:
        element = self.dom.createElement(tag)
        for name, value in attributes.items():
            element.setAttribute(name, value)
        for child in children:
            is_text = isinstance(child, str)
            element.appendChild(self.dom.createTextNode(html.escape(child)) if is_text else child)
        return element

    def _print_AppliedUndef(self, call: Expression) -> Any:
        inside = [
            part for arg in call.args for part in (self._element("mo", ","), self._print(arg))
        ]
        brackets = self._element("mo", "("), self._element("mo", ")")
        name = self._element("mi", _WORDS.get(call.name, call.name))
        return self._element(
            "mrow", name, self._element("mrow", brackets[0], *inside[1:], brackets[1])
        )

    def _print_exp(self, power: Expression) -> Any:
        return self._element("msup", self._element("mi", "e"), self._print(power.args[0]))

    def _print_Piecewise(self, cases: Expression) -> Any:
        rows = []
        for value, test in cases.args:
            is_last = test == sympy.true
            when = [self._element("mtext", "otherwise" if is_last else "if\u00a0")]
            when += [] if is_last else [self._print(test)]
            cells = self._element("mtd", self._print(value)), self._element("mtd", *when)
            rows.append(self._element("mtr", *cells))
        # Sized by hand, since a brace stretches only where a font for mathematics is installed.
        brace = self._element("mo", "{", stretchy="false", mathsize=f"{len(rows)}em")
        return self._element("mrow", brace, self._element("mtable", *rows))
