"""Every student's feedback in one zip, as Moodle's and Canvas's bulk uploads take it."""

import gzip
import io
import json
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING, NamedTuple

from grader.text import listing

if TYPE_CHECKING:
    from grader.classroom.lms.intake import Student

UPLOAD_STEPS = {
    "canvas": (
        "In Canvas, import the marks under Grades, Import. Give feedback.zip to the assignment's "
        "Re-Upload Submissions only once: each upload adds a comment."
    ),
    "moodle": (
        "In Moodle, upload the grading worksheet first, and then feedback.zip under Upload "
        "multiple feedback files in a zip. In the other order, Moodle skips the marks."
    ),
}
# Two lines of our own, since Python would obey a "coding:" in either of a file's first two.
_HEADING = "This is your feedback. Canvas shows it under the name of the file you handed in.\n\n"


class Page(NamedTuple):
    student: "Student"
    html: str
    text: str


def write_feedback_zip(file: IO[bytes], pages: Iterable[Page]) -> list[str]:
    """One page is held at a time. The notes that come back name whoever had to be left out."""
    left_out = []
    with zipfile.ZipFile(file, "w") as archive:
        for page in pages:
            if name := page.student.feedback_name:
                _add(archive, name, _FORMATS[_suffix(name)](page))
            else:
                left_out.append(page.student.label)
    if not left_out:
        return []
    return [
        f"feedback.zip has nothing for {listing(left_out)}: what they handed in gives the LMS "
        "nothing to attach it to. Send them their pages yourself."
    ]


def can_hold_feedback(name: str) -> bool:
    """Canvas shows the feedback under the upload's own name, so it must be of that format."""
    return _suffix(name) in _FORMATS


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()


def _add(archive: zipfile.ZipFile, name: str, content: str | bytes) -> None:
    # A ZipInfo has a fixed date, so the same feedback gives the same bytes.
    member = zipfile.ZipInfo(name.encode(errors="replace").decode().replace("\\", "-"))
    member.create_system, member.external_attr = 3, 0o100644 << 16
    data = content.encode(errors="replace") if isinstance(content, str) else content
    archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)


def _as_python(page: Page) -> str:
    lines = (_HEADING + page.text).replace("\0", "").splitlines()
    return "".join(f"# {line}".rstrip() + "\n" for line in lines)


def _as_notebook(page: Page) -> str:
    # Indented, it is a code block: nothing in it becomes a link, an image or a formula.
    source = _HEADING + re.sub(r"(?m)^", "    ", "\n".join(page.text.splitlines()))
    cell = {"cell_type": "markdown", "metadata": {}, "source": source.splitlines(keepends=True)}
    notebook = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _as_zip(page: Page) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        _add(archive, "report.html", page.html)
    return content.getvalue()


def _as_tar(page: Page) -> bytes:
    content, data = io.BytesIO(), page.html.encode(errors="replace")
    with tarfile.open(fileobj=content, mode="w") as archive:
        member = tarfile.TarInfo("report.html")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


_FORMATS: dict[str, Callable[[Page], str | bytes]] = {
    ".py": _as_python,
    ".ipynb": _as_notebook,
    ".zip": _as_zip,
    ".tar": _as_tar,
    **dict.fromkeys((".gz", ".tgz"), lambda page: gzip.compress(_as_tar(page), mtime=0)),
    ".html": lambda page: page.html,
    ".txt": lambda page: _HEADING + page.text,
}
