"""The formulas as people read them: in MathML for pages, and in LaTeX for the notebook."""

from typing import NamedTuple

from grader.course.formulas import FORMULAS
from grader.reference.cache import on_disk


class Typeset(NamedTuple):
    mathml: str
    latex: str


@on_disk
def typeset_formulas() -> dict[str, Typeset]:
    """Each function's definition, by name. Derivatives are for students to work out."""
    from grader.reference.printers import definition

    return {formula.name: Typeset(*definition(formula)) for formula in FORMULAS}
