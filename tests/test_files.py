"""Submissions as people really save, name and zip them."""

import copy
import json
import shutil
import zipfile

import pytest
from support import (
    NOTEBOOK,
    ROOT,
    by_id,
    cell,
    code_cell,
    edit,
    linux_only,
    notebook,
    read,
    returning,
    save,
    short_of_full,
    zipped,
)

from grader.errors import Unreadable
from grader.submissions import files


def duplicated(data):
    stub = cell(notebook(is_solved=False), "relu")
    data["cells"] += [copy.deepcopy(cell(data, "tanh")), stub]


def deleted(data):
    data["cells"] = [
        c for c in data["cells"] if c not in (cell(data, "setup"), cell(data, "check_elu"))
    ]


def retyped(data):
    cell(data, "relu")["cell_type"] = "markdown"
    data["cells"].append(cell(notebook(is_solved=False), "relu") | {"metadata": {}})


def reordered(data):
    cell(data, "tanh")["source"] = "tanh = hyperbolic"
    data["cells"] = [*data["cells"][::-1], code_cell("from numpy import tanh as hyperbolic")]


def stripped(data):
    data["metadata"] = {"kernelspec": {"name": "conda-env-ml"}}
    for each in data["cells"]:
        each["metadata"] = {}


def scratch_work(data):
    cell(data, "check_step")["source"].insert(0, "import math as m\n")
    cell(data, "linear")["source"] = "%%time\ndef linear(z):\n    return z * m.exp(0)"
    data["cells"][2:2] = map(
        code_cell, ["!pip install numpy\n%matplotlib inline", "1 / 0", "%%bash\nls"]
    )


NOTEBOOK_FAULTS = {
    duplicated: "",
    deleted: "",
    retyped: "not a code cell",
    reordered: "",
    stripped: "",
    scratch_work: "cell 3, line 1: !pip install numpy",
}


@pytest.mark.parametrize("damage", NOTEBOOK_FAULTS)
def test_a_damaged_notebook_is_graded_from_its_code(kit, damage):
    data = notebook()
    damage(data)
    report = kit.grade(save(kit.folder / NOTEBOOK, data))
    assert report.score == 100
    says = NOTEBOOK_FAULTS[damage]
    assert says in " ".join(report.notes) if says else report.notes == []


def test_the_kits_own_cells_are_passed_over_without_a_note(kit):
    report = kit.grade(save(kit.folder / NOTEBOOK, notebook(relu=returning("relu", "z.no"))))
    assert (report.notes, short_of_full(report)) == ([], {"relu"})
    assert by_id(report)["relu"].location.endswith(", line 2")


def test_what_works_in_jupyter_works_here(kit):
    data = notebook(
        linear="import mine\n%time K = 1\n"
        "def linear(z):\n    display(z)\n    return mine.same(z) * K"
    )
    data["cells"] += [code_cell("%%writefile mine.py\nsame = lambda z: z"), code_cell(None)]
    assert kit.grade(save(kit.folder / NOTEBOOK, data)).score == 100


def test_scratch_files_and_partial_versions_do_not_displace_the_work(kit):
    save(kit.folder / NOTEBOOK, notebook(is_solved=False, step=returning("step", "z > 0")))
    save(kit.folder / "final.ipynb", notebook())
    (kit.folder / "plot.py").write_text("step = 0.1\nmse = min(1, 2)")
    (kit.folder / "data.zip").write_text("cut short")
    report = kit.grade(kit.folder)
    assert report.score == 100
    assert "final.ipynb was taken as the answers." in report.notes


def test_a_percent_sign_in_code_is_not_a_magic(kit):
    source = (
        'def linear(z):\n    """\n    %done\n    """\n    big = 7\n    return z + (0\n        %big)'
    )
    assert kit.grade(save(kit.folder / NOTEBOOK, notebook(linear=source))).score == 100


@pytest.mark.parametrize(
    "name", ["activations-1.py", "Activations.py", "activations (2).py", "mine.py"]
)
def test_a_renamed_file_is_taken(kit, name):
    folder = kit.solved(
        softplus_derivative="from activations import sigmoid as softplus_derivative"
    )
    (folder / "activations.py").rename(folder / name)
    report = kit.grade(folder)
    assert (report.score, report.notes) == (100, [f"{name} was taken as activations.py."])


def test_everything_in_one_file(kit):
    path = kit.folder / "homework.py"
    path.write_text(
        "".join(p.read_text("utf-8") for p in (ROOT / "solutions").glob("*.py")), "utf-8"
    )
    assert kit.grade(path).score == 100


def test_work_is_preferred_to_stubs_and_later_copies_to_earlier(kit):
    shutil.copytree(ROOT / "exercises", kit.folder / "exercises")
    save(kit.folder / "activation_kit (1).ipynb", notebook(relu=returning("relu", "z")))
    save(kit.folder / "activation_kit (2).ipynb", notebook())
    assert kit.grade(kit.folder).score == 100


def test_an_answer_above_the_stubs_last_lines_is_work(kit):
    shutil.copytree(ROOT / "exercises", kit.folder / "exercises")
    answer = returning("linear", "z") + "    # YOUR CODE HERE\n    raise NotImplementedError()"
    save(kit.folder / NOTEBOOK, notebook(is_solved=False, linear=answer))
    assert kit.grade(kit.folder).score == 2


def test_a_corrupt_zip_that_may_hold_the_rest_is_not_a_low_score(tmp_path):
    shutil.copy(ROOT / "solutions/activations.py", tmp_path)
    (tmp_path / "rest.zip").write_text("cut short")
    with pytest.raises(Unreadable, match=r"rest\.zip"):
        read(tmp_path)


def test_answers_in_a_writefile_cell_count_and_an_empty_notebook_does_not_matter(kit):
    source = (ROOT / "solutions/activations.py").read_text("utf-8")
    save(kit.folder / "work.ipynb", {"cells": [code_cell(f"%%writefile activations.py\n{source}")]})
    (kit.folder / "Untitled.ipynb").touch()
    assert kit.grade(kit.folder).score == 18


def test_a_checkout_is_graded_on_its_exercises(kit):
    for name in ("exercises", "solutions"):
        shutil.copytree(ROOT / name, kit.folder / name)
    assert kit.grade(kit.folder).score == 0


def test_a_function_in_the_wrong_file_counts(kit):
    folder = kit.solved(derivatives=returning("mse", "np.mean((y_true - y_pred) ** 2)"))
    edit(folder / "losses.py", "def mse(", "def unused(")
    assert kit.grade(folder).score == 100


def test_a_damaged_file_that_may_hold_missing_answers_is_not_a_zero(kit):
    folder = kit.solved()
    (folder / "losses.py").rename(folder / "mine.py").write_bytes(
        "def mse(a, b): pass".encode("utf-16")
    )
    with pytest.raises(Unreadable, match=r"mine\.py is not UTF-8"):
        read(folder)


def test_helper_modules(kit):
    folder = kit.solved(linear="from tools.same import linear", relu="from helpers import relu")
    (folder / "tools").mkdir()
    (folder / "tools/same.py").write_text("from ..helpers import same as linear")
    (kit.folder / "helpers.py").write_text("same = lambda z: z\nrelu = lambda z: z * (z > 0)")
    assert kit.grade(kit.folder).score == 100


def test_a_cluttered_zip_gives_the_same_result(kit):
    rival = "def relu(z): return 0"
    clutter = (
        "__MACOSX/w/._losses.py",
        "w/.ipynb_checkpoints/activations.py",
        "w/env/pyvenv.cfg",
        "w/env/bin/activations.py",
    )
    path = zipped(
        kit.folder / "work.zip", kit.solved(), "w/exercises/", **dict.fromkeys(clutter, rival)
    )
    report = kit.grade(path)
    assert (report.score, report.notes) == (100, [])


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("    ", "\t").encode(),
        lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
        lambda text: f"# café\n{text}".replace("é =", "e =").replace("* é", "* e").encode("cp1252"),
    ],
)
def test_encodings_and_line_ends(kit, saved):
    folder = kit.solved(linear="é = 1  # très bien\n" + returning("linear", "z * é"))
    folder = folder.rename(kit.folder / "répertoire de l'élève")
    path = folder / "activations.py"
    path.write_bytes(saved(path.read_text("utf-8")))
    report = kit.grade(folder)
    assert (report.score, report.notes) == (100, [])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (NOTEBOOK, json.dumps(notebook()).encode()[:5000], "cut short"),
        (NOTEBOOK, b"[" * 100_000, "no list of cells"),
        (NOTEBOOK, b'{"cells": [1]}', "no list of cells"),
        (NOTEBOOK, json.dumps({"cells": [code_cell("")] * 5001}).encode(), "5,000 cells"),
        ("work.zip", b"PK\x03\x04 and no more", "not a readable zip"),
        ("activations.py", "def relu(z): pass".encode("utf-16"), "not UTF-8"),
        ("activations.py", b"# coding: nonsense\n", "unknown encoding"),
        ("activations.py", b"x = 1\n" * 200_000, "characters of code"),
    ],
    ids=range(8),
)
def test_an_unreadable_file_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Unreadable, match=f"{name}.*{cause}"):
        read(tmp_path)


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"big.py": b" " * (files.MAX_BYTES + 1)}, "past 100 MB"),
        ({f"{number}.py": b"" for number in range(files.MAX_FILES + 1)}, "5,000 files"),
        ({"d/" * 30 + "a.py": b""}, "folders deep"),
    ],
    ids=range(3),
)
def test_limits(tmp_path, members, cause):
    with pytest.raises(Unreadable, match=cause):
        read(zipped(tmp_path / "work.zip", ROOT / "exercises", **members))


def test_zips_within_zips(kit):
    path = zipped(kit.folder / "0.zip", kit.solved())
    for depth in range(1, 4):
        assert kit.grade(path).score == 100
        with zipfile.ZipFile(kit.folder / f"{depth}.zip", "w") as outer:
            outer.write(path, path.name)
        path = kit.folder / f"{depth}.zip"
    with pytest.raises(Unreadable, match="zips deep"):
        read(path)


def test_a_zip_entry_cannot_leave_the_zip(kit):
    path = zipped(kit.folder / "work.zip", kit.solved(), **{"../escape.py": "x = 1"})
    assert "points outside" in kit.grade(path).notes[0]
    assert not list(kit.folder.parent.glob("escape.py"))


@linux_only
def test_links_out_of_the_submission_are_not_followed(kit):
    folder = kit.solved()
    (folder / "losses.py").unlink()
    (folder / "losses.py").symlink_to(ROOT / "solutions/losses.py")
    (folder / "more").symlink_to(ROOT / "solutions")
    report = kit.grade(folder)
    assert report.score == 91
    assert "losses.py is a link, and was not followed." in report.notes
