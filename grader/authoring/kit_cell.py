"""The notebook's first cell, which carries the student's grader."""

import base64
import lzma
import zipfile
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from grader.authoring.zips import zipped
from grader.course.cache import cached
from grader.storage import checksum
from grader.submissions.python import KIT_CELL

KIT_IMPORT = "from grader.notebook import chart, check, explain, hint, practice"
_NEVER_USED = (
    "grader/authoring/*",
    "grader/cli/*",
    "grader/course/*_entries.py",
    "grader/course/catalogue.py",
    "grader/course/layers.py",
    "grader/reports/gradescope.py",
    "grader/reports/html_report.py",
    "grader/reports/json_report.py",
    "grader/reports/junit.py",
    "grader/reports/pages.py",
    "*/lab/*",
    "*.html",
)
# Editors are slow both with one huge line and with thousands of short ones.
_LINE = 4_000


def kit_cell(student_files: Mapping[str, bytes]) -> str:
    """The cell's text, for the files of a student release."""
    code = Path(__file__).with_name("unpack.py").read_text(encoding="utf-8")
    packed = base64.b64encode(_packed(student_files)).decode()
    return "\n".join(
        [
            f"{KIT_CELL} run this cell first, and again after a restart. No need to read it.",
            "# @title Run this cell first, and again after a restart",
            code[code.index("def ") :],
            '_trouble = _start_activation_kit("""',
            *(packed[start : start + _LINE] for start in range(0, len(packed), _LINE)),
            '""")',
            "if not _trouble:",
            f"    {KIT_IMPORT}",
            'print(_trouble or "Ready. check() shows where you stand.")',
        ]
    )


def _packed(files: Mapping[str, bytes]) -> bytes:
    """Compressed as a whole, since the tables have much in common. That is slow, so it is kept."""
    used = {
        name: files[name]
        for name in sorted(files)
        if name.startswith("grader/") and not any(fnmatchcase(name, p) for p in _NEVER_USED)
    }
    archive = zipped(used, zipfile.ZIP_STORED)
    return cached("cells", checksum(archive), lambda: lzma.compress(archive))
