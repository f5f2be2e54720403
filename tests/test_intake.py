import os
import pickle
import stat
import subprocess
import sys
import zipfile

import importers
import pytest

from grader.classroom.lms import intake
from grader.course import load_course
from grader.errors import KitError
from grader.submissions.files import gather

posix_names = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names")


def find_students(path, output=None, layout=None):
    return intake.find_students(path, load_course(), output, layout)


def write_folder(root, names):
    """Each file holds its own path, so that a test can tell which one was taken."""
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name, encoding="utf-8")
    return root


def write_zip(path, names):
    return importers.write_zip(path, {name: name for name in names})


@pytest.fixture(params=["folder", "zip", "wrapped folder", "wrapped zip"])
def download(request, tmp_path):
    def build(*names):
        if request.param.startswith("wrapped"):
            names = [f"Course 101/{name}" for name in names]
            names += ["__MACOSX/Course 101/._x.py", ".DS_Store"]
        if request.param.endswith("zip"):
            return write_zip(tmp_path / "class.zip", names)
        return write_folder(tmp_path / "class", names)

    return build


def files_by_id(path):
    return {s.id: sorted(gather(s.uploads).contents) for s in find_students(path).students}


def test_plain_folders_and_files(download):
    path = download("s1/activations.py", "s1/lib/x.py", "s2.ipynb", "s.3.PY", "s4.pdf", "list.csv")
    assert files_by_id(path) == {
        "s.3": ["s.3.PY"],
        "s1": ["activations.py", "lib/x.py"],
        "s2": ["s2.ipynb"],
        "s4": [],
    }
    roster = find_students(path)
    assert roster.notes[-1] == "list.csv is not a submission, and was passed over."
    assert pickle.loads(pickle.dumps(roster)) == roster


def test_whatever_the_reader_takes_is_a_submission(download):
    students = find_students(download("s1.py.txt", "s2.tar.gz", "s3.ipynb.json", "a.txt")).students
    assert [student.id for student in students] == ["s1", "s2", "s3"]


def test_a_zip_per_student_inside_the_class_zip(tmp_path):
    inner = write_zip(tmp_path / "s1.zip", ["activations.py"])
    with zipfile.ZipFile(tmp_path / "class.zip", "w") as archive:
        archive.write(inner, "s1.zip")
    assert files_by_id(tmp_path / "class.zip") == {"s1": ["s1.zip/activations.py"]}


def test_rivals_are_a_problem_but_a_pdf_is_no_rival(download):
    first, second = find_students(download("s1.ipynb", "s1/x.py", "s2.pdf", "s2.py")).students
    assert "s1 and s1.ipynb" in first.problem
    assert not first.uploads
    assert not second.problem


@pytest.mark.parametrize(
    "names",
    [["activations.py", "losses.py"], ["exercises/activations.py", "exercises/x.py"], ["hw.ipynb"]],
)
def test_the_only_student_is_not_taken_for_a_wrapper(tmp_path, names):
    write_folder(tmp_path / "s1", names)
    assert files_by_id(tmp_path) == {"s1": names}


def test_the_output_folder_is_no_student(tmp_path):
    write_folder(tmp_path, ["s1.py", "out/grades.csv"])
    assert [s.id for s in find_students(tmp_path, tmp_path / "out").students] == ["s1"]


def test_canvas(download):
    path = download(
        "onestudent_11_501_activations.py",
        "onestudent_11_502_1_2_losses.py",
        "two_student_LATE_12_503_activation_kit.ipynb",
        "threestudent_13_text.html",
        "fourstudent_LATE_14_link.html",
        "LATE_anon_Ab3xY_504_activations.py",
        "anon_Zz9yX_505_report.pdf",
    )
    assert files_by_id(path) == {
        "11": ["1_2_losses.py", "activations.py"],
        "12": ["activation_kit.ipynb"],
        "13": [],
        "14": [],
        "anon_Ab3xY": ["activations.py"],
        "anon_Zz9yX": [],
    }
    late = [s.name for s in find_students(path).students if s.hand_in.late]
    assert late == ["two_student", "fourstudent", "anon_Ab3xY"]


def test_canvas_keeps_the_highest_attachment(download):
    newest = "activations-123e4567-e89b-12d3-a456-426614174000.py"
    path = download(
        "onestudent_11_98_activations.py",
        "onestudent_11_99_activations-1.py",
        f"onestudent_11_100_{newest}",
        "onestudent_11_101_helpers-1.py",
    )
    assert files_by_id(path) == {"11": [newest, "helpers.py"]}
    notes = find_students(path).students[0].notes
    assert "in place of activations.py and activations-1.py" in notes[0]
    assert notes[1] == "helpers-1.py was read as helpers.py."


def test_canvas_zip_unpacked_beside_itself_is_read_once(tmp_path):
    write_folder(tmp_path, ["onestudent_11_5_hw/activations.py"])
    write_zip(tmp_path / "onestudent_11_5_hw.zip", ["activations.py"])
    assert files_by_id(tmp_path) == {"11": ["hw.zip/activations.py"]}


def test_a_file_name_cannot_pass_for_another_students(download):
    name = "x_12_assignsubmission_file_losses.py"
    path = download(f"onestudent_11_501_{name}", "twostudent_12_502_activations.py")
    assert files_by_id(path) == {"11": [name], "12": ["activations.py"]}


def test_dated_names_are_not_canvas(download):
    path = download("a_2026_10_hw.py", "b_2026_10_hw.py")
    assert list(files_by_id(path)) == ["a_2026_10_hw", "b_2026_10_hw"]


def test_moodle(download):
    path = download(
        "Student Öne_21_assignsubmission_file/activations.py",
        "Student Öne_21_assignsubmission_onlinetext/onlinetext.html",
        "Student Two_22_assignsubmission_file_/sub/losses.py",
        "Participant_23_assignsubmission_file_activations.py",
        "Participant_23_assignsubmission_file_losses.py",
        "Student Four_24_assignsubmission_onlinetext_onlinetext.html",
        "Default group_assignsubmission_file/losses.py",
    )
    assert files_by_id(path) == {
        "21": ["activations.py"],
        "22": ["sub/losses.py"],
        "23": ["activations.py", "losses.py"],
        "24": [],
        "Default group": ["losses.py"],
    }
    first = find_students(path).students[0]
    assert (first.name, first.lms, first.problem) == ("Student Öne", "moodle", "")


@pytest.mark.parametrize("assignment", ["activation_kit", "ps3"])
def test_nbgrader_course_grades_only_this_assignment(download, assignment):
    path = download(
        "nbgrader_config.py",
        f"source/{assignment}/activation_kit.ipynb",
        f"submitted/s1/{assignment}/activation_kit.ipynb",
        "submitted/s1/ps1/problem.ipynb",
        "submitted/s2/ps1/problem.ipynb",
        "submitted/s3/stray.ipynb",
    )
    assert files_by_id(path) == {"s1": ["activation_kit.ipynb"], "s3": []}
    roster = find_students(path)
    assert roster.notes[-1] == f"s2 has no {assignment} folder, only other assignments."
    assert roster.students[1].problem == f"s3 has no {assignment} folder."


def test_a_renamed_nbgrader_tree_is_known_by_its_timestamps(download):
    path = download("s1/activation_kit/a.py", "s1/ps1/timestamp.txt", "s2/ps1/timestamp.txt")
    assert files_by_id(path) == {"s1": ["a.py"]}


def test_a_plain_class_may_be_called_submitted(tmp_path):
    path = write_folder(tmp_path / "submitted", ["s1/activations.py", "s2.py"])
    assert files_by_id(path) == {"s1": ["activations.py"], "s2": ["s2.py"]}


@posix_names
@pytest.mark.parametrize("link", ["s2", "s2.py", "s2/activation_kit"])
def test_links_are_not_followed(tmp_path, link):
    root = write_folder(tmp_path / "submitted", ["s1/activation_kit/a.py"])
    target = {"s2": "s1", "s2.py": "s1/activation_kit/a.py"}.get(link, "s1/activation_kit")
    (root / link).parent.mkdir(exist_ok=True)
    (root / link).symlink_to(root / target)
    files = gather(find_students(root).students[1].uploads)
    assert not files.contents
    assert "is a link" in files.notes[0]


def test_odd_zip_members_stay_with_their_student(tmp_path):
    names = ["./s1/a.py", "s2\\b.py", "s2/../s1/c.py", "s3/" + "d/" * 3000 + "e.py"]
    path = write_zip(tmp_path / "class.zip", names)
    with zipfile.ZipFile(path, "a") as archive:
        link = zipfile.ZipInfo("s4")
        link.external_attr = stat.S_IFLNK << 16
        archive.writestr(link, "s1")
    s1, s2, _, s4 = find_students(path).students
    assert list(gather(s1.uploads).contents) == ["a.py"]
    assert list(gather(s2.uploads).contents) == ["b.py"]
    assert gather(s4.uploads).notes == ["s4 is a link, and was not followed."]


def test_file_stems_are_safe_unique_and_stable(tmp_path):
    def stems(ids):
        path = write_zip(tmp_path / "class.zip", [f"{id}/a.py" for id in ids])
        return {s.id: s.file_stem for s in find_students(path).students}

    safe, unsafe = ["s1", "Student Öne"], ["a:b", "a?b", "NUL", "dot.", "e\x1b[0m", "x" * 300]
    before = stems(safe + unsafe)
    assert [before[id] for id in safe] == safe
    assert all(before[id].replace("~", "").isidentifier() for id in unsafe)
    after = stems([*safe, *unsafe, "S1", before["a:b"]])
    assert before.items() <= after.items()
    assert len({stem.lower() for stem in after.values()}) == len(after) == 10


@posix_names
def test_a_name_that_is_not_text_gets_an_id_that_is(tmp_path):
    (tmp_path / os.fsdecode(b"s\xff.py")).touch()
    assert find_students(tmp_path).students[0].id.isprintable()


@pytest.mark.parametrize(
    ("names", "given", "message"),
    [
        ([], "missing", "No such file|cannot find"),
        ([], ".", "holds no submissions"),
        (["class.zip"], "class.zip", "not a readable zip"),
        (["hw.ipynb"], "hw.ipynb", "grade run"),
        (["activations.py", "losses.py", "helpers.py"], ".", "one submission"),
        (["exercises/activations.py", "README.md"], ".", "one submission"),
        (["submitted/s1/ps1/problem.ipynb"], "submitted", r"assignments \(ps1\)"),
        (["nbgrader_config.py", "source/ps1/a.ipynb"], ".", "no submitted/"),
    ],
)
def test_what_is_not_a_class(tmp_path, names, given, message):
    with pytest.raises(KitError, match=message):
        find_students(write_folder(tmp_path, names) / given)


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["team_12_345_9001_activations.py"], ["345"]),
        (["pod_700_345_9001_a.py", "pod_b_346_9002_a.py"], ["345", "346"]),
        (["one_11_502_20270104_a.py", "two_12_503_a.py"], ["11", "12"]),
        (["one_1234_9001_346_9002_a.py", "two_346_9002_a.py"], ["1234", "346"]),
        (["one_1234_56789_20270104_a.py"], ["1234"]),
    ],
)
def test_canvas_names_with_more_than_two_numbers(tmp_path, names, ids):
    students, notes = find_students(write_folder(tmp_path, names))
    assert [student.id for student in students] == ids
    assert any("other members have no mark" in note for note in notes) == ("345" in ids)


@pytest.mark.parametrize(
    ("layout", "names", "ids"),
    [
        ("plain", ["a_1_2_hw.py", "b_3_4_hw.py"], ["a_1_2_hw", "b_3_4_hw"]),
        ("plain", ["s1/a.py", "s1/b.py"], ["s1"]),
        ("plain", ["losses/a.py", "s2/a.py"], ["losses", "s2"]),
        ("plain", ["s1/a/timestamp.txt", "s1/a/a.py"], ["s1"]),
        ("nbgrader", ["s1/activation_kit/a.py", "s2/ps1/a.py"], ["s1"]),
        ("nbgrader", ["c/submitted/s1/activation_kit/a.py", "c/submitted/s1/b.py"], ["s1"]),
        ("canvas", ["w/a_1_2_a.py", "w/b.py", "w/c.py"], ["1", "b", "c"]),
        ("canvas", ["old_1_2_a.py", "new_1_3_b.py"], ["1"]),
        ("moodle", ["A_1_assignsubmission_file/a.py", "b_2_3_a.py"], ["1", "b_2_3_a"]),
    ],
)
def test_a_layout_that_is_named_is_not_guessed(tmp_path, layout, names, ids):
    students = find_students(write_folder(tmp_path, names), layout=layout).students
    assert [student.id for student in students] == ids


@pytest.mark.parametrize("layout", ["canvas", "moodle", "nbgrader"])
def test_a_layout_that_does_not_fit_is_refused(download, layout):
    with pytest.raises(KitError, match="Check --layout"):
        find_students(download("s1.py", "s2.py"), layout=layout)


def test_numpy_is_not_imported():
    code = "import sys, grader.classroom.class_run; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0


def test_a_browsers_copy_mark_hides_neither_upload(tmp_path):
    names = ["a_1_101_work.ipynb", "a_1_205_work (1).ipynb", "b_2_1_part-1.py", "b_2_2_part-2.py"]
    write_folder(tmp_path, names)
    uploads = [[u.name for u in student.uploads] for student in find_students(tmp_path).students]
    assert uploads == [["old/work.ipynb", "work (1).ipynb"], ["part-1.py", "part-2.py"]]


def test_one_odd_name_or_a_roster_does_not_change_the_layout(tmp_path):
    write_folder(tmp_path, ["roster.pdf", "group/a.py", "group/b.py", "group/c_2026_10_hw.py"])
    assert list(files_by_id(tmp_path)) == ["a", "b", "c_2026_10_hw"]
