"""Zips that have the same bytes whenever they hold the same files."""

import io
import zipfile
from collections.abc import Collection, Mapping

_UNIX = 3


def zipped(
    files: Mapping[str, bytes],
    compression: int = zipfile.ZIP_DEFLATED,
    executables: Collection[str] = (),
) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            member = zipfile.ZipInfo(name, date_time=(2020, 1, 1, 0, 0, 0))
            member.create_system = _UNIX
            member.external_attr = (0o100755 if name in executables else 0o100644) << 16
            archive.writestr(member, data, compression)
    return content.getvalue()
