"""A course as students get it: tables, with nothing that gives or computes an answer."""

from dataclasses import replace
from pathlib import Path

from grader.compiler import released_tables
from grader.course import Course, Exercise
from grader.course.cache import packed
from grader.course.exercises import CodeExercise, FormulaExercise, WrittenQuestion
from grader.course.loading import RELEASED_COURSE
from grader.course.questions import (
    Choice,
    ChoiceQuestion,
    NumberQuestion,
    Statement,
    StatementQuestion,
)
from grader.course.sources import without_solution
from grader.course.tables import file_name, table

# An allow-list of what students get from a course's folder.
_PUBLIC = ("checks/practice/*.py", "lab/*.py")


def released_data(course: Course) -> dict[str, bytes]:
    """By path from the folder in which a release's grader finds its course."""
    files = {file_name(*key): packed(table(course, *key)) for key in released_tables(course)}
    layers = tuple(Path(f"layer-{number}") for number in range(len(course.folders)))
    for layer, folder in zip(layers, course.folders, strict=True):
        for path in sorted(path for pattern in _PUBLIC for path in folder.glob(pattern)):
            files[(layer / path.relative_to(folder)).as_posix()] = path.read_bytes()
    # As text, since a path's own pickle opens only on the same kind of system.
    names = tuple(map(str, layers))
    return files | {RELEASED_COURSE: packed(replace(for_students(course), folders=names))}  # type: ignore[arg-type]


def for_students(course: Course) -> Course:
    catalogue = {name: _public(each, course.show_keys) for name, each in course.catalogue.items()}
    return replace(
        course,
        catalogue=catalogue,
        lookalikes={},
        practice={},
        has_keys=False,
        path=None,
        own_files={},
    )


def _public(exercise: Exercise, show_keys: bool) -> Exercise:
    exercise = replace(exercise, source=without_solution(exercise.source), origin="")
    match exercise:
        case FormulaExercise(formula=formula):
            formula = formula._replace(expression="", by_hand=(), origin="")
            return replace(exercise, formula=formula, spellings=())
        case CodeExercise():
            return replace(exercise, calls={}, slack="", spellings=())
        case NumberQuestion(numbers=numbers):
            return replace(exercise, numbers=("",) * len(numbers))
        case StatementQuestion(statements=statements) if not show_keys:
            blank = {letter: Statement(each.text, None, "") for letter, each in statements.items()}
            return replace(exercise, statements=blank, undrawn=(), has_key=False)
        case StatementQuestion():
            return replace(exercise, undrawn=())
        case ChoiceQuestion(choices=choices) if not show_keys:
            return replace(exercise, choices=dict.fromkeys(choices, Choice((), "")), has_key=False)
        case WrittenQuestion() if not show_keys:
            return replace(exercise, model_answer="", rubric=())
    return exercise
