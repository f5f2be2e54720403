"""Making a course of its entries and its solutions."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from grader.course import exercise_entries, question_entries, settings
from grader.course.entry import Entry
from grader.course.exercises import CodeExercise, Exercise, FormulaExercise, Section
from grader.course.folder import COURSE_FILE, Folder
from grader.course.layers import Entries, files_of, merged
from grader.course.model import Course
from grader.course.preambles import preambles
from grader.course.questions import NumberQuestion
from grader.course.solutions import Solution, read_solutions, require_markers
from grader.course.subjects import subjects
from grader.errors import KitError
from grader.storage import digest
from grader.text import listing, printable, suggestion

_NOTEBOOK_NAMES = ("np", "chart", "check", "explain", "hint", "practice", "kit", "setup")
_ADJUSTMENT_NAMES = ("total", "late", "extension")


def course_of(layers: Sequence[Folder]) -> Course:
    tops = [layer.toml(COURSE_FILE) for layer in layers]
    files = list(files_of(layers, tops))
    entries = merged(files)
    if not (entries["formulas"] or entries["exercises"] or entries["questions"]):
        raise tops[-1].error("base", "leaves no exercise. Add one under [formulas] or [exercises].")
    variant = tops[-1].text("variant")
    vocabulary = question_entries.vocabulary(
        {role: entry for role, (entry, _) in entries["vocabulary"].items()},
        [word for file, _ in files for word in file.texts("filler")],
    )
    sections = {name: _section(name, entry) for name, (entry, _) in entries["sections"].items()}
    sections |= {
        name: question_entries.section(name, entry, variant)
        for name, (entry, _) in entries["questions"].items()
        if "section" not in entry.values
    }
    found: list[Exercise] = []
    for name, (entry, layer) in entries["formulas"].items():
        found += exercise_entries.of_formula(name, entry, layer, sections, entries["formulas"])
    found.sort(key=lambda each: isinstance(each, FormulaExercise) and each.is_derivative)
    for name, (entry, layer) in entries["exercises"].items():
        found.append(exercise_entries.of_code(name, entry, layer, sections))
    for name, (entry, layer) in entries["questions"].items():
        found += question_entries.of_question(name, entry, layer, sections, vocabulary, variant)
    functions = [each.id for each in found if isinstance(each, FormulaExercise)]
    catalogue = _in_order(_by_id([_with_needs(each, functions) for each in found], sections))
    solutions = [read_solutions(layer, catalogue) for layer in layers]
    catalogue = {name: _solved(each, layers, solutions) for name, each in catalogue.items()}
    used = {exercise.section.id for exercise in catalogue.values()}
    for name, (entry, layer) in entries["sections"].items():
        if name not in used and layer == len(layers) - 1:
            raise entry.error("", f"is the section of no exercise.{suggestion(name, used)}")
    sections = {name: section for name, section in sections.items() if name in used}

    def last(key: str, default: str) -> str:
        return next((top.text(key) for top in reversed(tops) if key in top.values), default)

    title = last("title", "Exercises")
    name = last("name", "_".join(re.findall("[a-z0-9]+", title.lower()))[:60] or "assignment")
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", name, re.ASCII):
        raise tops[-1].error("name", "is a file name: use only letters, digits, _ and -.")
    openings = preambles([(each, _solution(each, solutions)) for each in catalogue.values()])
    lookalikes = {
        sort: {title: entry.text(title) for title in entry.values}
        for sort, (entry, _) in entries["lookalikes"].items()
    }
    course = Course(
        name=name,
        title=printable(title),
        opening=last("opening", ""),
        catalogue=catalogue,
        all_sections=sections,
        preambles=openings,
        vocabulary=vocabulary,
        lookalikes=lookalikes,
        practice={name: entry for name, (entry, _) in entries["practice"].items()},
        folders=tuple(layer.path for layer in layers if layer.path),
        subject=_subject(layers, entries, variant, vocabulary.filler),
        subjects=subjects(catalogue, openings, lookalikes),
        variant=variant,
    )
    return settings.with_settings(course, tops[-1])


def _section(name: str, entry: Entry) -> Section:
    entry.allow("title", "module", "points", "lesson")
    module = entry.name("module", entry.text("module", entry.name("", name)))
    if module in sys.stdlib_module_names or module in ("numpy", "exercises", "grader"):
        raise entry.error("module", f"must be set: a file called {module}.py would hide a library.")
    title = entry.text("title", exercise_entries.title_of(name))
    return Section(name, printable(title), module, entry.amount("points"), entry.text("lesson"))


def _with_needs(exercise: Exercise, functions: list[str]) -> Exercise:
    """A number may be computed by the function that it is a value of."""
    if not isinstance(exercise, NumberQuestion):
        return exercise
    called = exercise_entries.called_in(" ".join(exercise.numbers), functions)
    return replace(exercise, needs=(*exercise.needs, *called))


def _by_id(found: list[Exercise], sections: dict[str, Section]) -> dict[str, Exercise]:
    catalogue: dict[str, Exercise] = {}
    for each in found:
        if (other := catalogue.setdefault(each.id.lower(), each)) is not each:
            raise KitError(f"{each.origin} sets {each.id}, and so does {other.origin}.")
        if each.id in _NOTEBOOK_NAMES:
            raise KitError(f"{each.origin} has a name that the notebook needs. Choose another.")
        for name in {each.id.lower(), each.section.id.lower()}.intersection(_ADJUSTMENT_NAMES):
            raise KitError(f"{each.origin}: adjustments.csv needs the name {name}. Choose another.")
        if each.id in sections and each.section.id != each.id:
            raise KitError(f"{each.origin} has the name of a section. Rename one of them.")
    return {each.id: each for each in found}


def _in_order(exercises: dict[str, Exercise]) -> dict[str, Exercise]:
    """Prerequisites first, and each exercise's `needs` closed transitively."""
    done: dict[str, Exercise] = {}

    def add(exercise: Exercise, waiting: tuple[str, ...]) -> None:
        if exercise.id in waiting:
            raise KitError(f"{exercise.origin}: {listing(waiting)} need one another in a circle.")
        for name in exercise.needs:
            if name not in exercises or exercises[name].is_keyed:
                hint = suggestion(name, exercises.keys() - {name})
                raise KitError(
                    f"{exercise.origin} needs '{printable(name)}', which is no function.{hint}"
                )
            if name not in done:
                add(exercises[name], (*waiting, exercise.id))
        needs = (need for name in exercise.needs for need in (name, *done[name].needs))
        done.setdefault(exercise.id, replace(exercise, needs=tuple(dict.fromkeys(needs))))

    for exercise in exercises.values():
        add(exercise, ())
    return done


def _solution(exercise: Exercise, solutions: list[dict[str, Solution]]) -> Solution | None:
    if exercise.is_keyed or exercise.is_written:
        return None
    return next((each[exercise.id] for each in solutions[::-1] if exercise.id in each), None)


def _solved(
    exercise: Exercise, layers: Sequence[Folder], solutions: list[dict[str, Solution]]
) -> Exercise:
    if exercise.is_keyed or exercise.is_written:
        return exercise
    solution = _solution(exercise, solutions[exercise.layer :])
    if solution is None:
        is_derivative = isinstance(exercise, FormulaExercise) and exercise.is_derivative
        file = layers[exercise.layer].name_of(f"solutions/{exercise.section.module}.py")
        raise KitError(
            f"{exercise.origin} has no solution. Write {exercise.id} in {file}, with its code"
            " between ### BEGIN SOLUTION and ### END SOLUTION."
            + " To set no derivative, add: derivative = false"
            * is_derivative
        )
    require_markers(exercise.id, solution)
    if isinstance(exercise, FormulaExercise) and solution.arguments != exercise.arguments:
        raise KitError(
            f"{solution.file} must define {exercise.signature}, to match {exercise.origin}."
        )
    for name in exercise.per_example if isinstance(exercise, CodeExercise) else ():
        if name not in solution.arguments:
            raise KitError(
                f"{exercise.origin}: 'per_example' names no argument in '{printable(name)}'."
            )
    return replace(exercise, source=solution.source, arguments=solution.arguments)


def _subject(layers: Sequence[Folder], entries: Entries, *others: object) -> str:
    """Leaves the settings out, so that a change of points compiles nothing anew."""
    code = [each for layer in layers for each in layer.files.items() if "/" in each[0]]
    values = [(name, e.values) for kind in entries.values() for name, (e, _) in kind.items()]
    return digest(code, values, others)
