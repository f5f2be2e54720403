"""Loading a course: the built-in one, or an instructor's on top of it."""

import pickle
from dataclasses import replace
from functools import cache
from pathlib import Path

from grader.course.cache import cached
from grader.course.folder import COURSE_FILE, Folder, read_folder
from grader.course.model import Course
from grader.course.paths import (
    BUILT_IN_COURSE,
    BUILT_IN_SOLUTIONS,
    IS_WHOLE_KIT,
    OWN_COURSE,
    RELEASED,
)

RELEASED_COURSE = "course"


def load_course(path: Path | None = None) -> Course:
    """From a folder or a TOML file; by default the course that this copy of the kit came with."""
    if path is None:
        return load_course(OWN_COURSE) if OWN_COURSE.is_dir() else _built_in()
    if IS_WHOLE_KIT and path.resolve() in (BUILT_IN_COURSE, BUILT_IN_COURSE / COURSE_FILE):
        return replace(_built_in(), path=path.resolve())
    return replace(from_folder(read_folder(path)), path=path.resolve())


@cache
def _built_in() -> Course:
    if not IS_WHOLE_KIT:
        released: Course = pickle.loads((RELEASED / RELEASED_COURSE).read_bytes())
        return replace(released, folders=tuple(RELEASED / name for name in released.folders))
    return replace(_assembled((built_in_folder(),)), own_files={COURSE_FILE: b""})


@cache
def built_in_folder() -> Folder:
    return read_folder(BUILT_IN_COURSE, BUILT_IN_SOLUTIONS)


def from_folder(folder: Folder) -> Course:
    if list(folder.files.values()) == [b""]:
        return _built_in()
    top = folder.toml(COURSE_FILE)
    if not IS_WHOLE_KIT:
        from grader.course import settings

        top.allow(*settings.KEYS)
        return settings.with_settings(_built_in(), top)
    if top.text("base", "none") != "none":
        raise top.error("base", 'can only be "none". Without it, the base is the built-in course.')
    layers = (folder,) if "base" in top.values else (built_in_folder(), folder)
    return replace(_assembled(layers), own_files=folder.files)


def _assembled(layers: tuple[Folder, ...]) -> Course:
    def assemble() -> Course:
        from grader.course.catalogue import course_of

        return course_of(layers)

    return cached("courses", "-".join(layer.digest for layer in layers), assemble)
