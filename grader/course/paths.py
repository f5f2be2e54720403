"""Where the kit's own files are, in a checkout, an installation or a release."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
_DATA = PACKAGE / "data"

# A checkout keeps course/ and solutions/ beside the package. A wheel carries them as data.
CHECKOUT = None if _DATA.is_dir() else PACKAGE.parent
BUILT_IN_COURSE = (CHECKOUT or _DATA) / "course"
BUILT_IN_SOLUTIONS = BUILT_IN_COURSE.with_name("solutions")
# A release holds its one course, compiled, and has no other.
RELEASED = _DATA / "released"
# The whole kit as Gradescope gets it carries the instructor's course, which is then the default.
OWN_COURSE = _DATA / "own"
IS_WHOLE_KIT = (PACKAGE / "compiler" / "__init__.py").is_file()
