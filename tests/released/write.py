"""Write VERSION.tar.xz. Run it in an activated environment with that release and nbgrader."""

import json
import re
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from nbgrader.api import Gradebook

HERE, TOOLS = Path(__file__).parent.resolve(), Path(sys.executable).parent
NAME = "activation_kit"
NOTEBOOK = f"{NAME}.ipynb"
# The other cells get their solutions, and None leaves the stub.
ANSWERS = {
    "softsign": "def softsign(z):\n    return z / (1 + z)",
    "softmax": "def softmax(z):\n    powers = np.exp(z - np.max(z))\n"
    "    return powers / powers.sum()",
    "sigmoid": "def sigmoid(z):\n    return 1 / (1 + np.exp(z))",
    "softplus_derivative": "def softplus_derivative(z):\n    return sigmoid(z)",
    "mse": "def mse(y_true, y_pred):\n    return np.sum((y_true - y_pred) ** 2)",
    "relu_layer_through": None,
    "q1": "def q1():\n    return 0.5, 0.8808, -0.8808",
    "q5": 'def q5():\n    return dict(zip("abcdef", [True, True, True, False, True, None]))',
    "q4_written": "Each layer multiplies the gradient by a small slope.",
}
WORKSHEET = """\
Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Feedback comments
Participant 1,answered,Submitted for grading - 2 days 3 hours late,,50.00,Yes,
Participant 2,blank,Draft (not submitted),,50.00,Yes,
Participant 3,unmarked,Submitted for grading,,50.00,Yes,
Participant 4,cut,Submitted for grading,,50.00,Yes,
Participant 5,absent,No submission,,50.00,Yes,
"""
ADJUSTMENTS = """\
1,q4_written,1.5,"Right, but brief."
1,sigmoid,1,Only the sign.
1,extension,1,
2,,,Come and see me.
4,total,40,Marked from the printout.
5,extension,3,
"""


def by_grade_id(notebook):
    return {c["metadata"].get("nbgrader", {}).get("grade_id"): c for c in notebook["cells"]}


def answered(course):
    blank, solved = (
        json.loads((course / step / NAME / NOTEBOOK).read_bytes()) for step in ("release", "source")
    )
    for name, cell in by_grade_id(blank).items():
        if name and cell["metadata"]["nbgrader"]["solution"]:
            solution = "".join(by_grade_id(solved)[name]["source"])
            cell["source"] = ANSWERS.get(name, solution) or cell["source"]
    return json.dumps(blank)


def run(cwd, tool, *words, status=0):
    assert subprocess.run([TOOLS / tool, *words], cwd=cwd, check=False).returncode == status


def write_course(root):
    run(root, "grade", "new", ".")
    for name in ("course.toml", "solutions/own.py", "checks/test_own.py"):
        text = re.sub(r"(?m)^# (?!base)", "", (root / name).read_text())
        (root / name).write_text(text.replace("\ntitle =", '\nwritten = ["q4"]\ntitle =', 1))
    run(root, "grade", "release", "release")


def write_nbgrader(course):
    run(course, "nbgrader", "generate_assignment", NAME)
    run(course, "nbgrader", "db", "assignment", "add", NAME, "--duedate=2027-03-01 17:00 UTC")
    (folder := course / "submitted/answered" / NAME).mkdir(parents=True)
    (folder / NOTEBOOK).write_text(answered(course), encoding="utf-8")
    (folder / "timestamp.txt").write_text("2027-03-02 10:00:00.000000 UTC")
    run(course, "grade", "autograde", ".")
    with Gradebook(f"sqlite:///{course}/gradebook.db") as book:
        for cell, points in (("q4_written", 1.5), ("check_sigmoid", 1)):
            grade = book.find_grade(cell, NAME, NAME, "answered")
            grade.manual_score, grade.needs_manual_grade = points, False
        book.find_comment("sigmoid", NAME, NAME, "answered").manual_comment = "Only the sign."
        book.db.commit()
    run(course, "nbgrader", "export")


def write_results(root):
    notebook = answered(root / "release/nbgrader")
    blank = (root / "release/student" / NOTEBOOK).read_text("utf-8")
    work = {"answered_1": notebook, "blank_2": blank, "unmarked_3": notebook, "cut_4": "{"}
    for student, text in work.items():
        (folder := root / f"submissions/{student}_assignsubmission_file").mkdir(parents=True)
        (folder / NOTEBOOK).write_text(text, encoding="utf-8")
    (root / "worksheet.csv").write_text(WORKSHEET)
    words = ("class", "submissions", "--output", "results", "--gradebook", "worksheet.csv")
    run(root, "grade", *words, "--course", ".", status=1)
    with (root / "results/adjustments.csv").open("a") as file:
        file.write(ADJUSTMENTS)
    run(root, "grade", *words)
    settings = root / "results/class.json"
    settings.write_text(settings.read_text().replace(str(root), "/moved-away"))


def write(root):
    write_course(root)
    write_nbgrader(root / "release/nbgrader")
    write_results(root)
    # These are most of a release's size. One folder of the old grader stands for the rest.
    for path in [*root.glob("release/*.zip"), *root.glob("release/student/grader/**/*")]:
        if path.is_file() and path.parent.name != "notebook":
            path.unlink()


def without_owner(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


if __name__ == "__main__":
    target = HERE / f"{version('activation-kit')}.tar.xz"
    with tempfile.TemporaryDirectory() as folder:
        write(root := Path(folder).resolve())
        with tarfile.open(target, "x:xz", format=tarfile.GNU_FORMAT) as archive:
            for path in sorted(root.rglob("*")):
                if path.is_file() and "__pycache__" not in path.parts:
                    archive.add(path, path.relative_to(root), filter=without_owner)
