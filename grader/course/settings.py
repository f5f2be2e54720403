"""An instructor's version of the assignment: title, points, exercises left out, time limits."""

import hashlib
import math
import os
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from grader.course.exercises import EXERCISES, MODULES, NOTEBOOK, SECTIONS, Exercise, Section
from grader.course.paths import IS_WHOLE_KIT, RELEASED_COURSE
from grader.errors import KitError
from grader.text import printable, suggestion

DEFAULT_TITLE = "Activation and loss functions"
# An honest call takes microseconds. Imports and waiting for a core are not counted against it.
DEFAULT_LIMITS = {"call_seconds": 3.0, "submission_seconds": 180.0}
_LARGEST_NUMBER = 100_000
_IDS = (*SECTIONS, *EXERCISES)


class Late(NamedTuple):
    percent_per_day: float
    most: float


@dataclass(frozen=True, eq=False)
class Course:
    title: str
    points: dict[str, float]
    call_seconds: float
    submission_seconds: float
    # The course file as written, for carrying into a release.
    text: str
    # The file or folder that it was loaded from. None for the built-in course.
    path: Path | None = None
    late: Late | None = None
    forbid: tuple[str, ...] = ()
    # The notebook's and the nbgrader assignment's.
    name: str = NOTEBOOK

    @property
    def catalogue(self) -> dict[str, Exercise]:
        """Every exercise, set or left out, with prerequisites first."""
        return EXERCISES

    @property
    def modules(self) -> tuple[str, ...]:
        return MODULES

    @property
    def has_keys(self) -> bool:
        return IS_WHOLE_KIT

    @property
    def own_files(self) -> dict[str, bytes]:
        """Saved into a folder, these load as this course."""
        return {"course.toml": self.text.encode()}

    @property
    def digest(self) -> str:
        """Changes with anything of the course's that can change a report."""
        facts = (self.title, self.points, self.call_seconds, self.submission_seconds)
        return hashlib.sha256(ascii(facts).encode()).hexdigest()

    @property
    def exercises(self) -> list[Exercise]:
        """The exercises that are set, in the order that students meet them."""
        return [EXERCISES[name] for name in self.points]

    @property
    def max_score(self) -> float:
        return round(sum(self.points.values()), 6)

    @property
    def sections(self) -> list[Section]:
        return list(dict.fromkeys(exercise.section for exercise in self.exercises))

    def select(self, ids: Iterable[str]) -> list[Exercise]:
        """The exercises named by these exercise or section ids; all of them for no ids."""
        ids = list(ids)
        known = [*self.points, *(section.id for section in self.sections)]
        for name in ids:
            if name in _IDS and name not in known:
                raise KitError(f"'{name}' is left out of this course.")
            if name not in known:
                hint = suggestion(name, known)
                raise KitError(f"No exercise or section is called '{printable(name)}'.{hint}")
        return [e for e in self.exercises if not ids or e.id in ids or e.section.id in ids]


def fresh_seed() -> int:
    """For the hidden inputs. It fits in the 53 bits that any JSON reader keeps."""
    return int.from_bytes(os.urandom(6))


def load_course(path: Path | None = None) -> Course:
    """Read a course file; by default the one that this copy of the kit was released with."""
    if path is None and not RELEASED_COURSE.is_file():
        return parse_course("")
    path = path or RELEASED_COURSE
    try:
        file = path / "course.toml" if path.is_dir() else path
        return replace(parse_course(file.read_text(encoding="utf-8-sig")), path=path.resolve())
    except OSError as error:
        raise KitError(f"Cannot read the course file {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise KitError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except (tomllib.TOMLDecodeError, KitError) as error:
        raise KitError(f"{path}: {error}") from error


def parse_course(text: str) -> Course:
    settings = tomllib.loads(text)
    _require_known(
        settings, ("title", "leave_out", "points", "limits", "late"), "unknown key '{}'."
    )
    title = settings.get("title", DEFAULT_TITLE)
    if not isinstance(title, str) or not title.strip():
        raise KitError("'title' must be some text in quotes.")
    left_out = settings.get("leave_out", [])
    if not isinstance(left_out, list) or not all(isinstance(name, str) for name in left_out):
        raise KitError("""'leave_out' must be a list of ids, such as ["elu", "q7"].""")
    _require_known(left_out, _IDS, "'leave_out' names '{}', which is no exercise or section.")
    chosen_points = _numbers(settings, "points", _IDS)
    points: dict[str, float] = {}
    for section in SECTIONS.values():
        points |= _share_out(section, chosen_points, left_out)
    if not points:
        raise KitError("'leave_out' leaves no exercise.")
    limits = DEFAULT_LIMITS | _numbers(settings, "limits", DEFAULT_LIMITS)
    late = {"most": 100.0} | _numbers(settings, "late", Late._fields)
    return Course(
        printable(title.strip()),
        points,
        limits["call_seconds"],
        limits["submission_seconds"],
        text,
        late=Late(**late) if "percent_per_day" in late else None,
    )


def _require_known(names: Iterable[str], known: Collection[str], complaint: str) -> None:
    for name in names:
        if name not in known:
            raise KitError(complaint.format(printable(name)) + suggestion(name, known))


def _numbers(settings: dict[str, Any], table: str, known: Collection[str]) -> dict[str, float]:
    entries = settings.get(table, {})
    if not isinstance(entries, dict):
        raise KitError(f"'{table}' must be a table: write [{table}] and its keys below it.")
    if misplaced := {"title", "leave_out"}.intersection(entries):
        raise KitError(f"'{misplaced.pop()}' must come before the first [table].")
    _require_known(entries, known, f"unknown key '{table}.{{}}'.")
    for key, value in entries.items():
        if type(value) not in (int, float) or not 0.01 <= value <= _LARGEST_NUMBER:
            raise KitError(f"'{table}.{key}' must be a number from 0.01 to {_LARGEST_NUMBER}.")
    return {key: float(value) for key, value in entries.items()}


def _share_out(section: Section, chosen: dict[str, float], left_out: list[str]) -> dict[str, float]:
    """Points for each exercise of a section. An id that names both, like q4, means the section."""
    members = [exercise for exercise in EXERCISES.values() if exercise.section == section]
    kept = [e for e in members if e.id not in left_out and section.id not in left_out]
    for name in {section.id, *(e.id for e in members)}.intersection(chosen):
        if not any(name in (exercise.id, section.id) for exercise in kept):
            raise KitError(f"'points.{name}' gives points to something that is left out.")
    fixed = {e.id: chosen[e.id] for e in kept if e.id in chosen and e.id != section.id}
    if section.id in chosen:
        sharing = [exercise for exercise in kept if exercise.id not in fixed]
        remaining = chosen[section.id] - sum(fixed.values())
        shares = _split(remaining, sharing)
        total = sum(shares.values())
        if not math.isclose(total, remaining, abs_tol=1e-6) or min(shares.values(), default=1) <= 0:
            raise KitError(f"'points.{section.id}' does not add up with its exercises' points.")
    else:
        shares = _split(section.points, members)
    return {exercise.id: (shares | fixed)[exercise.id] for exercise in kept}


def _split(total: float, exercises: list[Exercise]) -> dict[str, float]:
    """Share by weight in whole hundredths, rounding the running sum so that none is lost."""
    whole = sum(exercise.weight for exercise in exercises)
    shares, weight_so_far, given = {}, 0.0, 0.0
    for exercise in exercises:
        weight_so_far += exercise.weight
        due = total if weight_so_far == whole else round(total * weight_so_far / whole, 2)
        shares[exercise.id], given = round(due - given, 6), due
    return shares
