"""Writing small courses, and auditing them in this process."""

import textwrap

from support import ROOT

from grader.authoring.audit import Audit
from grader.course import load_course
from grader.errors import KitError
from grader.grading.engine import Grader

EXAMPLE = ROOT / "examples/gradient-descent"
WIDER = ROOT / "tests/courses/wider"
NONE = 'base = "none"\n'


def solution(header, *lines):
    body = "\n".join(['"""Do it."""', "### BEGIN SOLUTION", *lines, "### END SOLUTION"])
    return f"def {header}:\n{textwrap.indent(body, '    ')}\n\n\n"


def check(*lines, mark='"spread"', header="test_it(answer)"):
    body = textwrap.indent("\n".join(lines), "    ")
    return (
        f"import numpy as np\nimport pytest\n\n@pytest.mark.checks({mark})\ndef {header}:\n{body}\n"
    )


# A course of one exercise without a formula.
SPREAD = {
    "course.toml": NONE + '[exercises.spread]\ncalls = ["array([1.0, 4.0, 2.0])", "real(5)"]\n',
    "solutions/own.py": solution("spread(x)", "return np.max(x) - np.min(x)"),
}


def written(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def faults(folder, launcher, is_whole=False):
    """All that `grade release`, or else `grade audit`, would say is wrong."""
    try:
        audit = Audit(Grader(load_course(folder), launcher))
    except KitError as error:
        assert error.exit_status == 2
        return str(error)
    return "\n".join(fault for _, found in audit.verdicts(is_whole) for fault in found)
