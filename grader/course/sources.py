"""The Python text of each exercise, as a stub or solved."""

import math
import re
import textwrap

from grader.course.exercises import Exercise, WrittenQuestion
from grader.course.model import Course
from grader.course.questions import ChoiceQuestion, NumberQuestion, StatementQuestion
from grader.course.tables import table

SOLUTION_REGION = re.compile(
    r"^( *)### BEGIN SOLUTION *\n.*?^ *### END SOLUTION *\n", re.MULTILINE | re.DOTALL
)
_WIDTH = 88


def function_source(course: Course, exercise: Exercise, solved: bool) -> str:
    source = exercise.source or _question(course, exercise, solved)
    return source if solved else without_solution(source)


def without_solution(source: str) -> str:
    return SOLUTION_REGION.sub(r"\1# YOUR CODE HERE\n\1raise NotImplementedError()\n", source)


def module_files(course: Course, solved: bool) -> dict[str, str]:
    """The stubs of what is set, or the solutions of that and of all that they may call."""
    exercises = course.catalogue.values() if solved else course.exercises
    files = {}
    for module in dict.fromkeys(exercise.section.module for exercise in exercises):
        docstring, *statements = course.preambles[module]
        opening = "\n".join(filter(None, [docstring, "".join(statements)]))
        own = (exercise for exercise in exercises if exercise.section.module == module)
        sources = (function_source(course, exercise, solved) for exercise in own)
        files[f"{module}.py"] = "\n\n".join([opening, *sources])
    return files


def shared_preamble(course: Course) -> list[str]:
    """What the modules do above their first function, for when all are one: less their imports of
    one another."""
    own_import = re.compile(rf"from (?:exercises)?\.?(?:{'|'.join(course.modules)}) import")
    statements = (text for module in course.modules for text in course.preambles[module][1:])
    return [text for text in dict.fromkeys(statements) if not own_import.match(text)]


def _decimals(tolerance: float) -> int:
    return 3 - math.floor(math.log10(tolerance))


def _question(course: Course, question: Exercise, solved: bool) -> str:
    """A question's function follows from its entry."""
    if isinstance(question, NumberQuestion):
        example = ", ".join(f"0.{1234 + n % 6 * 1111}" for n in range(len(question.numbers)))
        paragraphs = [question.text, f"An answer looks like `return {example}`."]
        keys = table(course, "numbers", question.id) if solved else []
        answer = "return " + ", ".join(
            repr(round(key.value, _decimals(key.within))) for key in keys
        )
    elif isinstance(question, StatementQuestion):
        listed = (
            textwrap.fill(
                f"{letter}. {question.statements[letter].text}", _WIDTH, subsequent_indent="   "
            )
            for letter in question.parts
        )
        shown = [f'"{letter}": None' for letter in question.parts]
        example = ", ".join([*shown[:2], "...", shown[-1]] if len(shown) > 3 else shown)
        form = f"An answer looks like `return {{{example}}}`, with True or False in place of each"
        paragraphs = [question.text, "\n".join(listed), f"{form} None."]
        marks = (f'"{letter}": {question.statements[letter].truth}' for letter in question.parts)
        answer = f"return {{{', '.join(marks)}}}"
    elif isinstance(question, ChoiceQuestion):
        paragraphs = [question.text]
        firsts = {case: tuple(f[0] for f in c.fitting) for case, c in question.choices.items()}
        by_case = f"{firsts}[{question.arguments[0]}]" if question.arguments else firsts[""]
        answer = f"return {by_case}"
    else:
        assert isinstance(question, WrittenQuestion)
        form = "Return a few sentences as one string. Your instructor will read them."
        paragraphs, answer = [question.text, form], f"return {question.model_answer!r}"
    text = "\n\n".join(p if "\n" in p else textwrap.fill(p, _WIDTH) for p in paragraphs)
    docstring = text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    body = f'"""{docstring}\n"""\n### BEGIN SOLUTION\n{answer}\n### END SOLUTION\n'
    return f"def {question.signature}:\n{textwrap.indent(body, '    ')}"
