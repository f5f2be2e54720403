"""What a results folder remembers in class.json: the course, seed, layout and Canvas column."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from grader.classroom.store import Store
from grader.course import Course, fresh_seed, load_course
from grader.errors import KitError
from grader.storage import write_files

_FILE, _FORMAT = "class.json", 1
_COURSE_COPY = ".course"


def read(store: Store) -> dict[str, Any]:
    """Empty for a new folder."""
    path = store.folder / _FILE
    if not path.exists():
        if taken := next(iter(store.class_files().values()), None):
            raise KitError(f"{taken} was not written by `grade class`. Move it.")
        return {}
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > _FORMAT:
            raise KitError(f"{path} was written by a newer activation-kit. Upgrade this one.")
        return {**stored, "seed": int(stored["seed"])}
    except (ValueError, TypeError, KeyError) as error:
        raise KitError(f"{path} is damaged. Restore it, or choose another --output.") from error


def course(store: Store, given: Path | None, notes: list[str]) -> tuple[Course, Path | None]:
    """The course that is given or else remembered, and where the instructor keeps it."""
    settings = read(store)
    if given:
        return load_course(given), given.resolve()
    if not settings.get("course"):
        built_in = load_course()
        if settings and "course" not in settings:
            _require_same_points(store, built_in)
        return built_in, None
    home = Path(settings["course"])
    # The results may have been moved or copied alone, or together with their course.
    beside = (store.folder / settings.get("course_from_here", home)).resolve()
    found = {path: load_course(path) for path in {beside, home} if path.exists()}
    if len(found) > 1 and found[beside].own_files != found[home].own_files:
        raise KitError(
            f"{store.folder} has been moved or copied, and its course may be {beside} or {home}."
            " Say which with --course."
        )
    if found:
        path = beside if beside in found else home
        return found[path], path
    notes.append(f"The course {home} is gone, so its copy from the last run was used.")
    return load_course(store.folder / _COURSE_COPY), home


def _require_same_points(store: Store, course: Course) -> None:
    """Version 0.1.0 did not note the course, but its reports tell."""
    for record in store.records():
        sections = record.get("sections", ())
        given = {e["id"]: e["max_score"] for section in sections for e in section["exercises"]}
        if given and (record["title"], given) != (course.title, course.points):
            raise KitError(
                f"{store.folder} was graded with a course file."
                " Give it once more with --course, and it will be remembered."
            )


def remember(
    store: Store, seed: int | None, course: Course, home: Path | None, **choices: object
) -> int:
    """Give the class's seed: the one asked for, or the one that it has."""
    settings = read(store)
    seed = settings.get("seed", fresh_seed()) if seed is None else seed
    if home and home.exists():
        write_files(copy := store.staging / _COURSE_COPY, course.own_files)
        shutil.rmtree(store.folder / _COURSE_COPY, ignore_errors=True)
        copy.replace(store.folder / _COURSE_COPY)
        settings["course_from_here"] = os.path.relpath(home, store.folder.resolve())
    settings |= {"format": _FORMAT, "seed": seed, "course": home and str(home)} | choices
    store.write_json(_FILE, settings)
    return seed
