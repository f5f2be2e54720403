"""The kit's assignment in an nbgrader course: its folders, students and settings."""

import glob
import re
from collections.abc import Sequence
from datetime import datetime
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbgrader.converters import GenerateFeedback
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from nbgrader.utils import find_all_files, parse_utc
from sqlalchemy import make_url

from grader.classroom.nbgrader import staging
from grader.classroom.nbgrader.gradebook import Gradebook, LatePolicy, percentage_policy
from grader.classroom.nbgrader.released import Released
from grader.course import Course
from grader.errors import KitError, Unreadable
from grader.storage import FOLDER_MODES, GROUP_ONLY, OWNER_ONLY, make_private, write_whole
from grader.text import printable


def private_mode(coursedir: Any) -> int:
    return GROUP_ONLY if coursedir.groupshared else OWNER_ONLY


def database_file(coursedir: Any) -> Path | None:
    url = make_url(coursedir.db_url)
    is_file = url.get_backend_name() == "sqlite" and url.database
    return Path(str(url.database).removeprefix("file:")) if is_file else None


def _is_ours(section: Any, setting: str) -> bool:
    return "grader.classroom.preprocessors." in str(section.get(setting))


def submitted_folder(coursedir: Any, student: str, assignment: str) -> Path:
    return Path(coursedir.format_path(coursedir.submitted_directory, student, assignment))


def feedback_name(coursedir: Any, student: str, assignment: str, notebook: str) -> str:
    """fetch_feedback looks a page up by the name under which the notebook was submitted."""
    folder = submitted_folder(coursedir, student, assignment)
    names = sorted(p.stem for p in folder.glob("*.ipynb") if not p.name.startswith("."))
    return notebook if notebook in names or not names else names[0]


class Assignment:
    def __init__(self, converter: Any, db: Any, notebook: Any) -> None:
        self._converter, self._coursedir = converter, converter.coursedir
        self.name: str = notebook.assignment.name
        self.notebook: str = notebook.name
        self.root = Path(self._coursedir.root)
        self.private_mode = private_mode(self._coursedir)
        self.folder_mode = FOLDER_MODES[self.private_mode]
        self.gradebook = Gradebook(db, notebook)
        texts = {c.name: c.source for c in notebook.source_cells if c.name != "kit"}
        # Only our exporter keeps a rubric out of the feedback.
        self._has_our_feedback = _is_ours(converter.config.GenerateFeedback, "exporter_class")
        self.has_our_export = _is_ours(converter.config.ExportApp, "plugin_class")
        path = self.path("release") / f"{notebook.name}.ipynb"
        self.released = Released(path, texts, shows_rubrics=self._has_our_feedback)

    def path(self, step: str, student: str = ".") -> Path:
        folder = getattr(self._coursedir, f"{step}_directory")
        return Path(self._coursedir.format_path(folder, student, self.name))

    def staging_settings(self) -> staging.Settings:
        source, ignored = self.path("source"), [*self._coursedir.ignore, "*.ipynb"]
        own = self._converter.exclude_overwriting.get(self.name, [])
        files = [Path(name).relative_to(source) for name in find_all_files(str(source), ignored)]
        return staging.Settings(
            released=self.released,
            staging=self.root / self._coursedir.autograded_directory / ".partial",
            source_files={name: source / name for name in files if str(name) not in own},
            ignored=ignored,
            file_mode=int(str(self._converter.permissions), 8),
            folder_mode=self.folder_mode,
        )

    def keep_private(self, *courses: Path) -> None:
        """Mostly by folders, since a page keeps its own mode when it is released to the student."""
        steps = ("source", "solution", "submitted", "autograded", "feedback")
        paths = [self.root / getattr(self._coursedir, f"{step}_directory") for step in steps]
        for made_later in paths[-2:]:
            made_later.mkdir(parents=True, exist_ok=True)
        paths += [self.path("source"), self.path("source") / self.released.name]
        paths += [path for folder in courses for path in (folder, *folder.rglob("*"))]
        paths += filter(None, [database_file(self._coursedir)])
        # Any other root may be someone's home.
        if (self.root.parent / ".release.json").exists():
            paths += [self.root, self.root / "nbgrader_config.py"]
        for path in paths:
            make_private(path, self.private_mode)

    def all_students(self) -> list[str]:
        before, after = str(self.path("submitted", "\0")).split("\0")
        pattern = re.compile(f"{re.escape(before)}(.+){re.escape(after)}", re.DOTALL)
        found = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")  # noqa: PTH207
        return sorted({match[1] for path in found if (match := pattern.fullmatch(path))})

    def students(self, chosen: Sequence[str]) -> list[str]:
        """As on nbgrader's command line, those chosen take the place of `student_id`."""
        excluded = self._coursedir.student_id_exclude.split(",")
        students = [student for student in self.all_students() if student not in excluded]
        if absent := sorted(set(chosen) - set(students)):
            raise KitError(f"{printable(absent[0])} has no submission of {self.name} to grade.")
        if not students:
            raise KitError(f"There are no submissions of {self.name}. Run `nbgrader collect`.")
        pattern = self._coursedir.student_id
        students = list(dict.fromkeys(chosen)) or [s for s in students if fnmatchcase(s, pattern)]
        if not students:
            raise KitError(
                f"No submission matches CourseDirectory.student_id, {printable(pattern)}."
            )
        return students

    def why_unrecordable(self, student: str) -> str:
        if student != student.encode(errors="replace").decode():
            return "The name of its folder is not UTF-8 text. Rename it."
        if self._converter.create_student or self.gradebook.has_student(student):
            return ""
        return "The gradebook has no such student, and create_student is off."

    def timestamp(self, student: str) -> datetime | None:
        stamp = self.path("submitted", student) / "timestamp.txt"
        try:
            text = stamp.read_text(encoding="utf-8-sig")[:100].strip() if stamp.is_file() else ""
            return parse_utc(text) if text else None
        except (ValueError, OverflowError) as error:
            raise Unreadable("Its timestamp.txt holds no date.") from error

    def late_policy(self, course: Course) -> LatePolicy:
        step = AssignLatePenalties(parent=self._converter)
        step.init_plugin()
        plugin = step.plugin_inst
        if not course.late:
            return plugin.late_submission_penalty  # type: ignore[no-any-return]
        if type(plugin) is not LateSubmissionPlugin or plugin.penalty_method != "none":
            raise KitError(
                "The course has [late], and nbgrader's configuration has a late penalty too."
                " Remove one of them."
            )
        return percentage_policy(course.late)

    def run_hook(self, when: str, student: str) -> None:
        converter = self._converter
        if getattr(converter, f"{when}_convert_hook"):
            self._coursedir.assignment_id = self.name
            converter.notebooks = [str(self.path("submitted", student) / self.released.name)]
            getattr(converter, f"run_{when}_convert_hook")()

    def withdraw_feedback(self, student: str) -> None:
        """What was generated from the earlier marks. A file that a person put there stays."""
        folder, source = self.path("feedback", student), self.path("autograded", student)
        if not folder.is_dir():
            return
        pages = {f"{name}.html" for name in (self.notebook, self._feedback_name(student))}
        for page in pages:
            (folder / page).unlink(missing_ok=True)
        if all((source / path.relative_to(folder)).exists() for path in folder.rglob("*")):
            staging.clear(folder)

    def _feedback_name(self, student: str) -> str:
        return feedback_name(self._coursedir, student, self.name, self.notebook)

    def forward_feedback(self, student: str) -> bool:
        """For a renamed notebook, where our exporter is not configured to do it: generate_feedback
        copies any page that is beside the autograded notebook. Return whether one was put there."""
        if self._has_our_feedback or (name := self._feedback_name(student)) == self.notebook:
            return False
        converter = GenerateFeedback(coursedir=self._coursedir, parent=self._converter.parent)
        notebook = self.path("autograded", student) / self.released.name
        exporter = converter.exporter_class(parent=converter, config=converter.config)
        for step in converter.preprocessors:
            exporter.register_preprocessor(step)
        resources = converter.init_single_notebook_resources(str(notebook))
        page, _ = exporter.from_filename(str(notebook), resources=resources)
        write_whole(notebook.with_name(f"{name}.html"), page)
        return True
