"""Writing a release into a folder that is in use."""

import json
import stat
import sys

import pytest

from grader.authoring import publish as publishing
from grader.authoring.publish import publish
from grader.errors import KitError
from grader.storage import locked, write_whole

SOURCE = "nbgrader/source/week/week.ipynb"


def release(*grade_ids, variant="", text="mine"):
    cells = [{"metadata": {"nbgrader": {"grade_id": name}}, "source": text} for name in grade_ids]
    notebook = {"cells": cells, "metadata": {"activation_kit": {"variant": variant}}}
    return {
        SOURCE: json.dumps(notebook).encode(),
        "nbgrader/nbgrader_config.py": b"",
        "nbgrader/course/course.toml": text.encode(),
        "gradescope.zip": text.encode(),
        "student/README.md": text.encode(),
    }


def modes(folder, *names):
    return {stat.S_IMODE((folder / name).stat().st_mode) for name in names}


@pytest.mark.skipif(sys.platform == "win32", reason="Unix modes")
def test_keys_are_the_owners_or_the_groups(tmp_path):
    secrets = (SOURCE, "nbgrader/course/course.toml", "gradescope.zip")
    publish(tmp_path, release("a"))
    assert modes(tmp_path, *secrets) == {0o600} and modes(tmp_path, "nbgrader") == {0o700}
    (tmp_path / "plain").touch()
    assert len(modes(tmp_path, "student/README.md", "plain")) == 1
    (tmp_path / "gradescope.zip").chmod(0o644)
    publish(tmp_path, release("a"))
    assert modes(tmp_path, *secrets) == {0o600}
    (tmp_path / "nbgrader/nbgrader_config.py").write_text("c.CourseDirectory.groupshared = True")
    publish(tmp_path, release("a", text="new"))
    assert modes(tmp_path, *secrets) == {0o660} and modes(tmp_path, "nbgrader") == {0o2770}


def test_a_forgotten_course_does_not_revert_a_release(tmp_path):
    publish(tmp_path, release("a"))
    with pytest.raises(KitError, match="--course"):
        publish(tmp_path, release("a", text=""))
    assert (tmp_path / "gradescope.zip").read_text() == "mine"
    (tmp_path / "nbgrader/course/course.toml").unlink()
    assert publish(tmp_path, release("a", text="")) == []


def test_a_second_release_at_once_is_refused(tmp_path):
    with locked(tmp_path / ".release.lock"), pytest.raises(KitError, match="Another run"):
        publish(tmp_path, release("a"))


@pytest.mark.parametrize("writes", range(7))
def test_a_stopped_release_leaves_nothing_that_passes_for_an_edit(tmp_path, monkeypatch, writes):
    publish(tmp_path, release("a", text="first") | {"old": b"1"})
    budget = iter(range(writes))

    def write(*words, **options):
        if next(budget, None) is None:
            raise KeyboardInterrupt
        write_whole(*words, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(publishing, "write_whole", write)
        publish(tmp_path, release("a", text="second") | {"new": b"2"})
    files = release("a", text="third")
    assert publish(tmp_path, files) == []
    assert {name: (tmp_path / name).read_bytes() for name in files} == files
    assert not (tmp_path / "old").exists() and not (tmp_path / "new").exists()


def test_once_work_is_in_the_cells_and_the_keys_stay(tmp_path):
    publish(tmp_path, release("a", "b", "c"))
    publish(tmp_path, release("a", "b"))
    (tmp_path / "nbgrader/submitted/ada/week").mkdir(parents=True)
    for files in (release("a"), release("a", "b", variant="spring")):
        with pytest.raises(KitError, match=r"grade autograde .* --course"):
            publish(tmp_path, files)
        assert (tmp_path / SOURCE).read_bytes() == release("a", "b")[SOURCE]
    assert publish(tmp_path, release("a", "b", text="other points")) == []
    (tmp_path / SOURCE).write_bytes(release("a", "b", "own task")[SOURCE])
    assert publish(tmp_path, release("a", "b")) == [SOURCE]
