"""The zip that `grade submit` writes, and telling it from the work that it was made of."""

import io
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from grader.course import Course
from grader.errors import Unreadable
from grader.storage import checksum
from grader.submissions import archives
from grader.submissions.files import Files
from grader.submissions.sources import SourceFile
from grader.text import listing, printable

MANIFEST = "packed-by-grade-submit.txt"


def packed(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in {**files, MANIFEST: _manifest(files)}.items():
            archive.writestr(name, data)
    return content.getvalue()


def _manifest(files: Mapping[str, bytes]) -> bytes:
    return "".join(f"{checksum(files[n])}  {n}\n" for n in sorted(files)).encode()


def is_as_packed(path: Path) -> bool:
    """Whether `grade submit` wrote this file, and nobody has put anything into it since."""
    with suppress(KeyError, RuntimeError, *archives.ERRORS), zipfile.ZipFile(path) as archive:
        manifest = archive.read(MANIFEST)
        names = set(archive.namelist()) - {MANIFEST}
        return manifest == _manifest({name: archive.read(name) for name in names})
    return False


def packed_zips(gathered: Files) -> list[str]:
    folders = (file.name.rpartition("/") for file in gathered.others)
    return [at for at, _, name in folders if name == MANIFEST and at.lower().endswith(".zip")]


def drop_outdated(gathered: Files, course: Course) -> None:
    """Pass over a packed zip that lies beside the work that it was made of.

    Where the result is a mark, one that was handed in with a stray file or two still counts.
    """
    if not (zips := packed_zips(gathered)):
        return
    files = []
    for name, content in gathered.contents.items():
        with suppress(Unreadable):
            if (file := SourceFile(name, content, course)).may_define:
                files.append(file)
    loose = [file for file in files if not file.name.startswith(tuple(f"{z}/" for z in zips))]
    attempted = {name for file in loose for name in file.attempted}
    worked_on = {module for file in loose for module in file.worked_on}
    for archive in zips if loose else ():
        inside = [file for file in files if file.name.startswith(f"{archive}/")]
        folder = archive[: archive.rfind("/") + 1]
        is_replaced = attempted and all(
            file.worked_on <= worked_on
            or folder + file.name.removeprefix(f"{archive}/") in gathered.contents
            for file in inside
        )
        if course.has_keys and not is_replaced:
            continue
        gathered.drop(archive)
        if lost := sorted({name for file in inside for name in file.attempted} - attempted):
            gathered.notes.append(
                f"{printable(archive)} is from an earlier `grade submit`, and was passed over."
                f" Only it has answers to {listing(lost)}."
            )
