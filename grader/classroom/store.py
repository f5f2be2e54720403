"""A class's results folder: replacing its files without losing an edit."""

import json
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple

from grader.storage import OWNER_ONLY, checksum, locked, write_whole

_LAST_RUN = "last-run.json"
STUDENTS, WRITTEN = "students", "written"
_CLASS_FILES = (
    *("grades.csv", "exercises.csv", "index.html", "alike.csv", "alike.html"),
    *("gradebook.csv", "feedback.zip"),
)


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
        aside, count = folder / "earlier" / stamp, 1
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

    def last_run(self) -> LastRun:
        with suppress(OSError, ValueError, TypeError, KeyError):
            stored = json.loads((self.folder / _LAST_RUN).read_bytes())
            return LastRun(*(stored[each.name] for each in fields(LastRun)))
        # Noted at once, since the reports that tell the marks are about to be replaced.
        last = LastRun(marks={r["student"]: (r["status"], r["score"]) for r in self.records()})
        self.write_json(_LAST_RUN, asdict(last))
        return last

    def record(self, stem: str) -> dict[str, Any]:
        """A student's JSON report. Empty if it is missing or damaged."""
        with suppress(OSError, ValueError, AttributeError):
            record: dict[str, Any] = json.loads(self.report(stem, "json").read_bytes())
            if record.keys() >= {"student", "status", "score"}:
                return record
        return {}

    def records(self) -> Iterator[dict[str, Any]]:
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
        for name, path in self.class_files().items():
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
        for name, path in self.class_files().items():
            if name not in files:
                path.unlink()
        for path in sorted((self.folder / STUDENTS).glob("*.json")):
            if path.stem not in stems and self.record(path.stem):
                for report in filter(Path.exists, (path.with_suffix(".html"), path)):
                    self._set_aside(report)
        run.checksums = {name: checksum(content) for name, content in files.items()}
        self.write_json(_LAST_RUN, asdict(run))

    def class_files(self) -> dict[str, Path]:
        paths = [*map(self.folder.joinpath, _CLASS_FILES), *self.folder.glob(f"{WRITTEN}/*.html")]
        return {path.relative_to(self.folder).as_posix(): path for path in paths if path.is_file()}

    def _set_aside(self, path: Path) -> str:
        name = path.relative_to(self.folder)
        (self.aside / name).parent.mkdir(parents=True, exist_ok=True)
        path.replace(self.aside / name)
        return f"The earlier {name} was moved to {self.aside}"

    def write_json(self, name: str, data: dict[str, Any]) -> None:
        write_whole(self.folder / name, json.dumps(data) + "\n", self.staging, OWNER_ONLY)
