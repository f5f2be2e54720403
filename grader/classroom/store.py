"""A class's results folder: what it remembers, and replacing its files without losing an edit."""

import json
import os
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from grader.course import Course, fresh_seed, load_course
from grader.errors import KitError
from grader.storage import OWNER_ONLY, checksum, locked, write_files, write_whole

FORMAT = 1
SETTINGS, LAST_RUN = "class.json", "last-run.json"
STUDENTS, WRITTEN, EARLIER = "students", "written", "earlier"
_CLASS_FILES = (
    *("grades.csv", "exercises.csv", "index.html", "alike.csv", "alike.html"),
    *("gradebook.csv", "feedback.zip"),
)
_COURSE_COPY = ".course"


@dataclass
class LastRun:
    # By file name, to tell whether a person has edited it.
    checksums: dict[str, str] = field(default_factory=dict)
    # Each student's status and points.
    marks: dict[str, tuple[str, float | None]] = field(default_factory=dict)
    # The digests of the gradebooks that have been filled.
    filled: list[str] = field(default_factory=list)
    # Every id that a download or a gradebook has had.
    enrolled: list[str] = field(default_factory=list)


class Store(NamedTuple):
    folder: Path
    # Where this run puts what it may neither keep among the current files nor delete.
    aside: Path

    @classmethod
    def at(cls, folder: Path) -> "Store":
        stamp = time.strftime("%Y-%m-%d-%H%M%S")
        aside, count = folder / EARLIER / stamp, 1
        while aside.exists():
            aside = aside.with_name(f"{stamp}-{(count := count + 1)}")
        return cls(folder, aside)

    @property
    def staging(self) -> Path:
        return self.folder / ".partial"

    @property
    def gradebook_copy(self) -> Path:
        return self.folder / ".gradebook"

    @property
    def results_copy(self) -> Path:
        return self.folder / ".results"

    def settings(self) -> dict[str, Any]:
        """The seed, course, layout and Canvas column. Empty for a new folder."""
        path = self.folder / SETTINGS
        if not path.exists():
            if taken := next(iter(self._class_files().values()), None):
                raise KitError(f"{taken} was not written by `grade class`. Move it.")
            return {}
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                raise KitError(f"{path} was written by a newer activation-kit. Upgrade this one.")
            return {**stored, "seed": int(stored["seed"])}
        except (ValueError, TypeError, KeyError) as error:
            raise KitError(f"{path} is damaged. Restore it, or choose another --output.") from error

    def course(self, given: Path | None, notes: list[str]) -> tuple[Course, Path | None]:
        """The course that is given or else remembered, and where the instructor keeps it."""
        settings = self.settings()
        if given:
            return load_course(given), given.resolve()
        if not settings.get("course"):
            course = load_course()
            if settings and "course" not in settings:
                self._require_same_points(course)
            return course, None
        home = Path(settings["course"])
        # The results may have been moved or copied alone, or together with their course.
        beside = (self.folder / settings.get("course_from_here", home)).resolve()
        found = {path: load_course(path) for path in {beside, home} if path.exists()}
        if len(found) > 1 and found[beside].own_files != found[home].own_files:
            raise KitError(
                f"{self.folder} has been moved or copied, and its course may be {beside} or {home}."
                " Say which with --course."
            )
        if found:
            path = beside if beside in found else home
            return found[path], path
        notes.append(f"The course {home} is gone, so its copy from the last run was used.")
        return load_course(self.folder / _COURSE_COPY), home

    def _require_same_points(self, course: Course) -> None:
        """The first release did not note the course, but its reports tell."""
        for record in self._records():
            given = {
                exercise["id"]: exercise["max_score"]
                for section in record.get("sections", ())
                for exercise in section["exercises"]
            }
            if given and (record["title"], given) != (course.title, course.points):
                raise KitError(
                    f"{self.folder} was graded with a course file."
                    " Give it once more with --course, and it will be remembered."
                )

    @contextmanager
    def held(self) -> Iterator[None]:
        """Marks, keys and the seed are in here, so a new folder is its owner's alone."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        with locked(self.folder / ".lock"):
            shutil.rmtree(self.staging, ignore_errors=True)
            for folder in (self.staging, self.folder / STUDENTS):
                folder.mkdir(exist_ok=True)
            try:
                yield
            finally:
                shutil.rmtree(self.staging, ignore_errors=True)

    def remember(
        self, seed: int | None, course: Course, home: Path | None, **choices: object
    ) -> int:
        """Give the class's seed: the one asked for, or the one that it has."""
        settings = self.settings()
        seed = settings.get("seed", fresh_seed()) if seed is None else seed
        if home and home.exists():
            write_files(copy := self.staging / _COURSE_COPY, course.own_files)
            shutil.rmtree(self.folder / _COURSE_COPY, ignore_errors=True)
            copy.replace(self.folder / _COURSE_COPY)
            settings["course_from_here"] = os.path.relpath(home, self.folder.resolve())
        settings |= {"format": FORMAT, "seed": seed, "course": home and str(home)} | choices
        self._write_json(SETTINGS, settings)
        return seed

    def last_run(self) -> LastRun:
        with suppress(OSError, ValueError, TypeError, KeyError):
            stored = json.loads((self.folder / LAST_RUN).read_bytes())
            return LastRun(*(stored[each.name] for each in fields(LastRun)))
        # Noted at once, since the reports that tell the marks are about to be replaced.
        last = LastRun(marks={r["student"]: (r["status"], r["score"]) for r in self._records()})
        self._write_json(LAST_RUN, asdict(last))
        return last

    def record(self, stem: str) -> dict[str, Any]:
        """A student's JSON report. Empty if it is missing or damaged."""
        with suppress(OSError, ValueError, AttributeError):
            record: dict[str, Any] = json.loads(self.report(stem, "json").read_bytes())
            if record.keys() >= {"student", "status", "score"}:
                return record
        return {}

    def _records(self) -> Iterator[dict[str, Any]]:
        paths = sorted((self.folder / STUDENTS).glob("*.json"))
        return filter(None, (self.record(path.stem) for path in paths))

    def report(self, stem: str, suffix: str) -> Path:
        return self.folder / STUDENTS / f"{stem}.{suffix}"

    def write_reports(
        self, stem: str, page: bytes, record: dict[str, Any], earlier: dict[str, Any]
    ) -> list[str]:
        """Write a student's two reports unless they are current, and give any note on that."""
        html, record = self.report(stem, "html"), record | {"page": checksum(page)}
        found = checksum(html.read_bytes()) if html.is_file() else None
        if found == record["page"] and record == earlier:
            return []
        contents = {html: page, self.report(stem, "json"): json.dumps(record).encode() + b"\n"}
        for path, content in contents.items():
            write_whole(self.staging / path.name, content)
        is_edited = found not in (None, record["page"], earlier.get("page", found))
        notes = [f"{self._set_aside(html)}, since it was edited by hand."] if is_edited else []
        for path in contents:
            (self.staging / path.name).replace(path)
        return notes

    def set_aside_edits(self, checksums: dict[str, str]) -> list[str]:
        """Move away the class's files that are not as the last run wrote them, and say so."""
        notes = []
        for name, path in self._class_files().items():
            if name not in checksums:
                notes.append(f"{self._set_aside(path)}, in case it was edited by hand.")
            elif checksum(path.read_bytes()) != checksums[name]:
                advice = "Only decisions in adjustments.csv count."
                notes.append(f"{self._set_aside(path)}, since it was edited by hand. {advice}")
        return notes

    def publish(self, files: dict[str, bytes], run: LastRun, stems: Collection[str]) -> None:
        """Replace the class's files, and leave none of a student who is not among `stems`."""
        staged = {name: self.staging / name.replace("/", "-") for name in files}
        for name, path in staged.items():
            write_whole(path, files[name])
        for name, path in staged.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            path.replace(self.folder / name)
        for name, path in self._class_files().items():
            if name not in files:
                path.unlink()
        for path in sorted((self.folder / STUDENTS).glob("*.json")):
            if path.stem not in stems and self.record(path.stem):
                for report in filter(Path.exists, (path.with_suffix(".html"), path)):
                    self._set_aside(report)
        run.checksums = {name: checksum(content) for name, content in files.items()}
        self._write_json(LAST_RUN, asdict(run))

    def _class_files(self) -> dict[str, Path]:
        paths = [*map(self.folder.joinpath, _CLASS_FILES), *self.folder.glob(f"{WRITTEN}/*.html")]
        return {path.relative_to(self.folder).as_posix(): path for path in paths if path.is_file()}

    def _set_aside(self, path: Path) -> str:
        name = path.relative_to(self.folder)
        (self.aside / name).parent.mkdir(parents=True, exist_ok=True)
        path.replace(self.aside / name)
        return f"The earlier {name} was moved to {self.aside}"

    def _write_json(self, name: str, data: dict[str, Any]) -> None:
        write_whole(self.folder / name, json.dumps(data) + "\n", self.staging, OWNER_ONLY)
