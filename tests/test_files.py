"""Submissions as people really save, name and zip them."""

import gzip
import io
import json
import shutil
import tarfile
import textwrap
import zipfile

import pytest
from faults import NOTEBOOK_FAULTS
from support import (
    NOTEBOOK,
    ROOT,
    by_id,
    cell,
    code_cell,
    edit,
    linux_only,
    notebook,
    parse_course,
    read,
    returning,
    save,
    short_of_full,
    zipped,
)

from grader.authoring.notebook import notebook_text
from grader.authoring.stubs import write_stubs
from grader.errors import Unreadable
from grader.submissions import files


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


def test_a_file_with_a_second_suffix_is_read(kit):
    folder = kit.solved()
    (folder / "losses.py").rename(folder / "losses.py.txt")
    assert kit.grade(folder).score == 100
    for name in ("work.ipynb.json", "work.py"):
        assert kit.grade(save(kit.folder / name, notebook())).score == 100


@pytest.mark.parametrize("suffix", ["tar", "tar.gz", "tar.xz"])
def test_a_tar_archive_beside_the_stubs_is_read(kit, suffix):
    folder = shutil.copytree(ROOT / "exercises", kit.folder / "handed in")
    with tarfile.open(folder / f"work.{suffix}", f"w:{suffix[4:]}") as archive:
        archive.add(kit.solved(), ".")
    assert kit.grade(folder).score == 100


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("work.rar", b"Rar!"),
        ("answers.docx", b"PK"),
        ("losses.py.bak", b""),
        ("mine.txt", b"def relu(z): return z"),
        ("mine.tex", b"    def relu(z): return z"),
        ("mine.html", b"<span>def</span><span> </span><span class='nf'>relu</span><span>("),
        ("mine", "def relu(z): return z".encode("utf-16-le")),
        ("more.zip", b"cut short"),
        ("mine.py", b"{\\rtf1 def relu(z):"),
    ],
)
def test_a_file_that_may_hold_work_and_was_not_read_is_flagged(kit, name, content):
    folder = kit.solved()
    (folder / name).write_bytes(content)
    for other in ("README.md", "timestamp.txt", "plot.png", "data.csv"):
        (folder / other).write_text("nothing")
    report = kit.grade(folder)
    assert report.score == 100
    assert report.flags == report.notes
    assert [flag.split()[0] for flag in report.flags] == [name]


def test_a_file_elsewhere_hides_no_library(kit):
    folder = kit.solved(
        sigmoid="from scipy.special import expit\n" + returning("sigmoid", "expit(z)")
    )
    (folder / "notes").mkdir()
    (folder / "notes/scipy.py").write_text("x = 1")
    assert kit.grade(folder).score == 100


def test_a_notebook_as_marimo_saves_it(kit):
    text = 'import marimo\n\napp = marimo.App(width="full")\n\nwith app.setup:\n    import math\n'
    cells = ["".join(each["source"]) for each in notebook()["cells"] if each["cell_type"] == "code"]
    for number, source in enumerate(cells[::-1]):
        if source.startswith("def ") and number % 2:
            text += f"\n\n@app.function\n{source}\n"
        else:
            body = textwrap.indent(source, "    ")
            text += f"\n\n@app.cell\ndef _(\n    np,\n):\n{body}\n    return (\n        x,\n    )\n"
    path = kit.folder / "activation_kit.py"
    path.write_text(f'{text}\n\nif __name__ == "__main__":\n    app.run()\n', "utf-8")
    report = kit.grade(path)
    assert report.score == 100
    assert not any("Skipped" in note for note in report.notes)


@pytest.mark.parametrize(
    "mark", [".venv/x", "env/pyvenv.cfg", "ml/conda-meta/history", "pyvenv.cfg"]
)
def test_limits_count_only_what_is_read(kit, monkeypatch, mark):
    monkeypatch.setattr(files, "MAX_BYTES", 200_000)
    images = io.BytesIO()
    with zipfile.ZipFile(images, "w") as archive:
        for number in range(files.MAX_FILES + 1000):
            archive.writestr(f"{number}.png", b"")
    library = mark.rpartition("/")[0].removesuffix("/conda-meta") + "/lib/python3/big.py"
    extra = {mark: "", library.lstrip("/"): " " * 300_000, "data.zip": images.getvalue()}
    path = zipped(kit.folder / "work.zip", kit.solved(), **extra)
    shutil.unpack_archive(path, kit.folder / "unpacked")
    for handed_in in (path, kit.folder / "unpacked"):
        report = kit.grade(handed_in)
        assert (report.score, report.notes) == (100, [])


def test_an_archive_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 2**20)
    (tmp_path / "work.tar.gz").write_bytes(gzip.compress(bytes(2**22)))
    path = zipped(tmp_path / "work.zip", ROOT / "exercises", **{"inner.zip": bytes(2**22)})
    for bomb in (path, tmp_path / "work.tar.gz"):
        with pytest.raises(Unreadable, match="too large to open"):
            read(bomb)


def test_data_that_is_too_large_is_named(kit):
    folder = kit.solved(linear="np.load('weights.npy')")
    (folder / "weights.npy").write_bytes(bytes(9 * 2**20))
    assert "weights.npy was not read" in read(folder).flags[0]


def test_the_cell_that_carries_the_kit_is_neither_run_nor_counted(kit):
    data = notebook()
    carried = (
        "# activation-kit: run this\nnp = None\n" + "x = 'abcdefghijklmnopqrstuvwxyz'\n" * 40_000
    )
    data["cells"][2:2] = [code_cell(carried), code_cell("check()\npractice('q1')\nsubmit()")]
    report = kit.grade(save(kit.folder / NOTEBOOK, data))
    assert (report.score, report.notes) == (100, [])
    data["cells"][2]["source"] += returning("relu", "z")
    assert "cell 3 holds an answer" in read(save(kit.folder / NOTEBOOK, data)).flags[0]


def test_a_notebook_of_another_variant_is_not_graded(tmp_path):
    path = save(tmp_path / NOTEBOOK, notebook())
    with pytest.raises(Unreadable, match="spring"):
        read(path, parse_course('variant = "spring"'))


@pytest.mark.parametrize("variant", ["", "autumn"])
def test_files_of_another_variant_are_not_graded(tmp_path, variant):
    released = parse_course('variant = "l\'été"')
    write_stubs(tmp_path, released)
    assert not read(tmp_path, released).flags
    with pytest.raises(Unreadable, match="questions of the variant 'l'été'"):
        read(tmp_path, parse_course(f'variant = "{variant}"' if variant else ""))


def test_answers_that_name_no_variant_are_flagged_under_one(tmp_path):
    course = parse_course('variant = "spring"')
    write_stubs(tmp_path, parse_course(""))
    assert not read(tmp_path, course).flags
    with (tmp_path / "questions.py").open("a") as file:
        file.write("\ndef q2():\n    return 0.1\n")
    assert not read(tmp_path).flags
    (flag,) = read(tmp_path, course).flags
    assert "questions.py names no variant" in flag and "'spring'" in flag


def test_a_blank_notebook_has_no_written_answer(tmp_path):
    course = parse_course('written = ["q4", "q5", "q6", "q7"]')
    data = json.loads(notebook_text(course, solved=False))
    assert read(save(tmp_path / NOTEBOOK, data), course).written == {}


@pytest.mark.parametrize("change", ["none", "metadata lost", "in a new cell", "cell deleted"])
def test_a_written_answer_is_found(tmp_path, change):
    course = parse_course('written = ["q4", "q5"]')
    data = json.loads(notebook_text(course, solved=False))
    answer, words = cell(data, "q4_written"), "## Why\nThe slopes multiply."
    if change == "in a new cell":
        new = {"cell_type": "markdown", "metadata": {}, "source": words}
        data["cells"].insert(data["cells"].index(answer) + 1, new)
    elif change == "cell deleted":
        data["cells"].remove(answer)
    else:
        answer["source"] = words
    for each in data["cells"] if change == "metadata lost" else ():
        each["metadata"] = {}
    submission = read(save(tmp_path / NOTEBOOK, data), course)
    assert submission.written == ({} if change == "cell deleted" else {"q4_written": words})
    assert len(submission.flags) == (change in ("metadata lost", "in a new cell"))
