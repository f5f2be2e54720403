"""Where the kit's own files are, in a checkout or in an installation."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
_DATA = PACKAGE / "data"

# A checkout keeps solutions/ beside the package. A wheel carries it as data.
CHECKOUT = None if _DATA.is_dir() else PACKAGE.parent
SOLUTIONS = (CHECKOUT or _DATA) / "solutions"

# A release carries the instructor's course file, and a student's has stubs in place of solutions.
RELEASED_COURSE = _DATA / "course.toml"
RELEASED_STUBS = _DATA / "exercises"

PRACTICE_CHECKS = PACKAGE / "checks" / "practice"
HIDDEN_CHECKS = PACKAGE / "checks" / "hidden"
IS_WHOLE_KIT = (HIDDEN_CHECKS / "__init__.py").is_file()
