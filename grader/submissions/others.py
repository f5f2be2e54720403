"""The files that are not code: data that the code names, and work in a form that is not read."""

import re
from pathlib import PurePosixPath

from grader.course import Course
from grader.errors import Unreadable
from grader.sandbox.program import READS_FILE
from grader.submissions import archives
from grader.submissions.archives import Member
from grader.submissions.files import MEGABYTE
from grader.text import printable

MAX_DATA_FILES = 50
MAX_DATA_BYTES = 8 * MEGABYTE
_MOST_LOOKED_INTO = 100
_CLOSED = {".rar", ".7z", ".gz", ".zipx", ".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages"}
_TEXT = {"", ".txt", ".text", ".md", ".rmd", ".qmd", ".rst", ".tex", ".html", ".htm", ".json"}
_TEXT |= {".ipy", ".pyw", ".bak", ".orig", ".old"}
# A page colours each word in a tag of its own.
_DEFINITION = re.compile(rb"def(?: |</?span[^<>]{0,99}>){1,9}(\w+)[(<]")
_OWN_REPORT = re.compile(
    rb'<meta name="generator" content="activation-kit">|\A\{\s*"schema": \d+,\s*"title"'
)
_WORD = re.compile(r"\*\.\w+|[\w-]+")
_STRING = re.compile(r"""["']([^"'\n]{1,200})["']""")


def data_files(files: list[Member], code: str) -> tuple[dict[str, bytes], list[str]]:
    """The files that the code may open, and notes on those that it will not find."""
    if not (files and READS_FILE.search(code)):
        return {}, []
    strings = " ".join(_STRING.findall(code))
    words = set(_WORD.findall(strings))
    data: dict[str, bytes] = {}
    notes, size = [], 0
    for file in sorted(files, key=lambda file: file.size):
        stem, _, suffix = PurePosixPath(file.name).name.partition(".")
        is_named = words.issuperset(_WORD.findall(stem) or [""])
        # As in f"weights{n}.npy" and "*.npy".
        may_be_named = stem.rstrip("0123456789") in words or f"*.{suffix}" in words
        # A colon or a backslash would lead out of the folder on Windows.
        if not (is_named or may_be_named) or re.search(r"[:\\\0]", file.name):
            continue
        has_room = len(data) < MAX_DATA_FILES and size + file.size <= MAX_DATA_BYTES
        if has_room and (content := _content(file)) is not None:
            data[file.name], size = content, size + file.size
        elif is_named:
            limits = f"{MAX_DATA_FILES} readable files of {MAX_DATA_BYTES // MEGABYTE} MB in all"
            notes.append(f"{printable(file.name)} was not read. Code is given at most {limits}.")
    return data, notes[:3]


def unread_work(files: list[Member], course: Course, attempted: set[str]) -> list[str]:
    """A sentence on each file that may hold answers."""
    found, looked_into = [], 0
    for file in files:
        path = PurePosixPath(file.name.lower())
        is_named_like_work = path.name.startswith(
            (course.name.lower(), *(f"{m}." for m in course.modules))
        )
        if (path.suffix in _CLOSED and not path.name.endswith((".csv.gz", "ubyte.gz"))) or (
            ".py" in path.name
            or ".ipynb" in path.name
            or (is_named_like_work and path.suffix in _TEXT)
            or (path.suffix == ".html" and file.size > MEGABYTE)
        ):
            found.append(file.name)
        elif path.suffix in _TEXT and file.size <= MEGABYTE and looked_into < _MOST_LOOKED_INTO:
            looked_into += 1
            text = (_content(file) or b"").replace(b"\0", b"")
            defined = {name.decode() for name in _DEFINITION.findall(text)} & set(course.catalogue)
            # The kit's report quotes the code that it graded.
            if defined - attempted if _OWN_REPORT.search(text) else defined:
                found.append(file.name)
    advice = "Answers count only in .py and .ipynb files, which may be zipped."
    return [f"{printable(name)} was not read. {advice}" for name in found]


def _content(file: Member) -> bytes | None:
    try:
        return file.read()
    except (Unreadable, *archives.ERRORS):
        return None
