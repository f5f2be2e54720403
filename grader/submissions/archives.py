"""The members of a zip or a tar archive, in one form. Nothing is extracted to disk."""

import bz2
import gzip
import io
import lzma
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Any, NamedTuple

from grader.errors import Unreadable
from grader.text import printable

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)
ERRORS = (*ZIP_ERRORS, tarfile.TarError, lzma.LZMAError, OSError, RecursionError)
_COMPRESSIONS: dict[str, Any] = {".gz": gzip, ".tgz": gzip, ".bz2": bz2, ".xz": lzma}
SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
# Room for about 200,000 names.
_LARGEST_LISTING = 24 * 2**20


class Member(NamedTuple):
    name: str
    size: int
    is_link: bool
    read: Callable[[], bytes]


class TooLarge(Exception):
    pass


class _Listed(io.BufferedReader):
    """zipfile reads an archive's whole list of names at once, and takes long over a huge one."""

    is_listing = True

    def read(self, size: int | None = -1, /) -> bytes:
        if self.is_listing and (size or 0) > _LARGEST_LISTING:
            raise TooLarge
        return super().read(size)


def members(name: str, stream: Any, unpack: Callable[[IO[bytes]], bytes]) -> Iterator[Member]:
    """`unpack` reads a stream to its end, or raises TooLarge."""
    if name.lower().endswith(".zip"):
        listed = _Listed(stream)
        archive = zipfile.ZipFile(listed)
        listed.is_listing = False
        yield from (zipped(archive, each) for each in archive.infolist() if not each.is_dir())
        return
    compression = _COMPRESSIONS.get(name[name.rindex(".") :].lower())
    content = unpack(compression.open(stream) if compression else stream)
    with tarfile.open(fileobj=io.BytesIO(content), mode="r:") as tar:
        for each in tar:
            if not each.isdir():
                read = partial(_part, content, each.offset_data, each.size)
                yield Member(each.name.removeprefix("./"), each.size, not each.isfile(), read)


def _part(content: bytes, start: int, size: int) -> bytes:
    return content[start : start + size]


def in_memory(name: str, content: bytes) -> Member:
    return Member(name, len(content), False, partial(bytes, content))


def zipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Member:
    name = member.filename.replace("\\", "/")

    def read() -> bytes:
        if member.flag_bits & 1:
            raise Unreadable(f"{printable(name)} is in a zip with a password.")
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # zipfile cannot bound how far the other methods expand in one read.
            raise Unreadable(f"{printable(name)} is zipped by an unusual method. Use Deflate.")
        with archive.open(member) as stream:
            return stream.read(member.file_size)

    return Member(name, member.file_size, stat.S_ISLNK(member.external_attr >> 16), read)
