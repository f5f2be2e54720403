"""Steps for plain `nbgrader autograde`, named in the released course's nbgrader_config.py.

Each takes the place of one of nbgrader's own, and is that step for any notebook but the kit's.
"""

from pathlib import Path
from typing import Any

import nbformat
from nbgrader.api import Gradebook
from nbgrader.preprocessors import ClearOutput, Execute
from traitlets import Bool

from grader.classroom.marking import Marking
from grader.classroom.nbgrader.course import is_kit_notebook
from grader.classroom.nbgrader.graded_notebook import released
from grader.course import fresh_seed
from grader.submissions.files import Upload
from grader.submissions.reader import read_uploads

_SEED = fresh_seed()


def _is_ours(resources: Any) -> bool:
    """Asked of the gradebook, so that no edit to a notebook can get it run unconfined."""
    about = resources["nbgrader"]
    with Gradebook(about["db_url"]) as gradebook:
        return is_kit_notebook(gradebook.find_notebook(about["notebook"], about["assignment"]))


class GradeConfined(ClearOutput):  # type: ignore[misc]
    unconfined = Bool(False, help="Grade even where code cannot be confined.").tag(config=True)

    def preprocess(self, nb: Any, resources: Any) -> Any:
        if not _is_ours(resources):
            return super().preprocess(nb, resources)
        about, coursedir = resources["nbgrader"], self.parent.parent.coursedir
        folder = coursedir.format_path(coursedir.release_directory, ".", about["assignment"])
        release = released(Path(folder, f"{about['notebook']}.ipynb"))
        submitted = Upload("", Path(resources["metadata"]["path"]))
        submission = read_uploads(about["student"], [submitted], release.course)
        report = Marking(release.course, _SEED, self.unconfined).grade(submission)
        return nbformat.from_dict(release.with_work(submission, report).notebook), resources  # type: ignore[no-untyped-call]


class ExecuteOthers(Execute):  # type: ignore[misc]
    def preprocess(self, nb: Any, resources: Any = None, km: Any = None) -> Any:
        return (nb, resources) if _is_ours(resources) else super().preprocess(nb, resources, km)
