"""A course as students get it: tables, with nothing that gives or computes an answer."""

from dataclasses import replace

from grader.authoring.pickles import repeatably
from grader.compiler import released_tables
from grader.course import Course, Exercise
from grader.course.exercises import CodeExercise, FormulaExercise, WrittenQuestion
from grader.course.folder import PUBLIC, files_within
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
from grader.storage import checksum


def released_data(course: Course) -> dict[str, bytes]:
    """By path from the folder in which a release's grader finds its course."""
    files = {file_name(*key): repeatably(table(course, *key)) for key in released_tables(course)}
    layers = tuple(f"layer-{number}" for number in range(len(course.folders)))
    for layer, folder in zip(layers, course.folders, strict=True):
        files |= {f"{layer}/{name}": data for name, data in files_within(folder, PUBLIC).items()}
    public = replace(
        for_students(course),
        # As text, since a path's own pickle opens only on the same kind of system.
        folders=layers,  # type: ignore[arg-type]
        # The course's own covers the keys, so guesses at them could be tried against it.
        subject=checksum(b"".join(files.values())),
        subjects={},
    )
    return files | {RELEASED_COURSE: repeatably(public)}


def for_students(course: Course) -> Course:
    catalogue = {name: _public(e, course.shows_key_of(e)) for name, e in course.catalogue.items()}
    return replace(
        course,
        catalogue=catalogue,
        lookalikes={},
        practice={},
        has_keys=False,
        path=None,
        own_files={},
    )


def _public(exercise: Exercise, shows_key: bool) -> Exercise:
    exercise = replace(exercise, source=without_solution(exercise.source), origin="")
    match exercise:
        case FormulaExercise(formula=formula):
            formula = formula._replace(expression="", by_hand=(), origin="")
            return replace(exercise, formula=formula, spellings=())
        case CodeExercise():
            return replace(exercise, calls={}, slack="", spellings=())
        case NumberQuestion(numbers=numbers):
            return replace(exercise, numbers=("",) * len(numbers))
        case StatementQuestion(statements=statements):
            blank = {letter: Statement(each.text, None, "") for letter, each in statements.items()}
            shown = {letter: statements[letter] for letter in exercise.parts if shows_key}
            return replace(exercise, statements=blank | shown, undrawn=(), has_key=shows_key)
        case ChoiceQuestion(choices=choices) if not shows_key:
            return replace(exercise, choices=dict.fromkeys(choices, Choice((), "")), has_key=False)
        case WrittenQuestion() if not shows_key:
            return replace(exercise, model_answer="", rubric=())
    return exercise
