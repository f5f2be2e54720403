"""Whether a file was released with the questions that it is about to be marked by."""

import re
from collections.abc import Iterable, Iterator

from grader.course import Course
from grader.errors import Unreadable
from grader.submissions.sources import SourceFile
from grader.text import printable

# In a stub, as a notebook has its variant in its metadata.
VARIANT_LINE = "# Keep this line: these are the questions of the variant '{}'"
_VARIANT_LINE = re.compile(VARIANT_LINE.format("(.{1,400})").encode())


def check_variant(files: Iterable[SourceFile], course: Course) -> Iterator[str]:
    """Refuse work that names another variant, and flag answers that name none."""
    for file in files:
        about = file.notebook["metadata"].get("activation_kit") if file.is_notebook else None
        ours = theirs = printable(course.variant)
        if isinstance(about, dict) and "variant" in about:
            theirs = printable(str(about["variant"] or ""))
        elif not file.is_notebook and (line := _VARIANT_LINE.search(file.content)):
            theirs = line[1].decode(errors="replace")
        elif ours and any(course.catalogue[name].is_keyed for name in file.attempted):
            yield (
                f"{file.label} names no variant, and was marked by the questions of '{ours}'."
                " Check that those are the ones it answers."
            )
        if theirs != ours:
            raise Unreadable(
                f"{file.label} has the questions of the variant '{printable(theirs)}', and this"
                f" course those of '{ours}'. Grade it with the course that it was released with."
            )
