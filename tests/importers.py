"""Small models of Canvas and Moodle: what they hand over, and what they do with an upload.

They follow the two systems' source code and share nothing with the grader. An upload that the
real one would refuse fails an assertion.
"""

import csv
import io
import itertools
import re
import zipfile
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from grader.course import load_course


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def write_csv(path, rows):
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    return path


def read_csv(content, delimiter=","):
    text = io.StringIO(content.decode("utf-8-sig"), newline="")
    return list(csv.reader(text, delimiter=delimiter))


def read_zip(path):
    with zipfile.ZipFile(path) as archive:
        return [(name, archive.read(name)) for name in archive.namelist()]


def two_places(number):
    return "" if number is None else number if isinstance(number, str) else f"{number:.2f}"


class Canvas:
    """`people` is {user id: "Last, First"}. `quiz` and `notes` are not ours to change."""

    def __init__(self, people, points=100):
        self.people, self.points = people, points
        self.title = f"HW 3: {load_course().title}"
        self.grades, self.quiz, self.notes = {}, {}, {}
        # By user id: (the name that it is shown under, its content), for each comment.
        self.files = defaultdict(list)
        self.ignored = []
        self.is_anonymous = False
        self._attachments = itertools.count(90001)
        self._work = {}

    def hand_in(self, user, files, late=False, group=None, members=()):
        """It replaces the user's earlier submission. `members` are the group's others."""
        name = re.sub(r"\W", "", (group or self.people[user]).lower())
        uploads = {next(self._attachments): file for file in files.items()}
        self._work[user] = (name, late, uploads, (user, *members))

    def download(self, path):
        files = {}
        for user, (name, late, uploads, _) in self._work.items():
            mark = "LATE_" * late
            owner = f"{mark}anon_A{user}z" if self.is_anonymous else f"{name}_{mark}{user}"
            files |= {f"{owner}_{id}_{file}": content for id, (file, content) in uploads.items()}
        return write_zip(path, files)

    def export(self, path):
        identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        rows = [
            [*identity, "Notes", "Quiz 1 (7)", f"{self.title} (8)", "Final Score"],
            [*[""] * 7, "Manual Posting", ""],
            ["    Points Possible", *[""] * 5, "10.00", two_places(self.points), "(read only)"],
        ]
        for user, name in (self.people | {99999: "Student, Test"}).items():
            ours = "N/A" if self.is_anonymous else two_places(self.grades.get(user))
            others = [self.notes.get(user, ""), two_places(self.quiz.get(user))]
            rows.append([name, user, f"S{user}", f"login{user}", "A", *others, ours, "0.00"])
        return write_csv(path, rows)

    def import_grades(self, content):
        """Every cell that differs is taken, a blank one too."""
        header, *rows = max((read_csv(content, d) for d in ",;"), key=lambda rows: len(rows[0]))
        assert header[:2] == ["Student", "ID"] and len(header) >= 4
        columns = {"Notes": self.notes, "Quiz 1 (7)": self.quiz, f"{self.title} (8)": self.grades}
        for index in range(header.index("Section") + 1, len(header)):
            if "Final Score" in header[index]:
                continue
            assert header[index] in columns, "Canvas would offer to make a new assignment"
            column = columns[header[index]]
            for row in rows:
                value = row[index].strip()
                if re.fullmatch(r"\d+([.,]\d+)?", value):
                    value = float(value.replace(",", "."))
                if "Points Possible" in row[0]:
                    self.points = value if column is self.grades else self.points
                elif row[1] and value != "N/A" and not self.is_anonymous:
                    column[int(row[1])] = value
                    if value == "":
                        del column[int(row[1])]

    def import_feedback(self, path):
        """Re-Upload Submissions."""
        for name, content in read_zip(path):
            pieces = [piece for piece in PurePosixPath(name).name.split("_") if piece != "LATE"]
            if pieces[0] == "anon":
                pieces = [pieces[1].strip("Az"), pieces[2]]
            user, attachment, *_ = [int(piece) for piece in pieces if piece.isdigit()] + [0, 0]
            _, _, uploads, members = self._work.get(user, ("", False, {}, ()))
            if attachment not in uploads:
                self.ignored.append(name)
                continue
            for member in members:
                self.files[member].append((uploads[attachment][0], content))


class Moodle:
    """`people` is {participant id: name}, and `groups` {group id: (name, participant ids)}."""

    _DATE = "%A, %d %B %Y, %I:%M %p"

    def __init__(self, people, points=100, groups=None):
        self.people, self.points, self.groups = people, points, groups or {}
        self.grades, self.comments = {}, {}
        # By participant id: {file name: content}.
        self.files = defaultdict(dict)
        self.ignored = []
        self._now, self._modified = datetime(2027, 1, 4, 9), {}
        self._work = {}

    def hand_in(self, id, files, late="", draft=False):
        """`id` is a group's if there are groups. `late` is like "2 days 3 hours"."""
        state = "Draft (not submitted)" if draft else "Submitted for grading"
        self._work[id] = (files, f"{state} - {late} late" if late else state)

    def mark(self, id, grade=None, comment=None):
        """As in the browser, a while after whatever came before."""
        self._now += timedelta(minutes=5)
        self._modified[id] = self._now
        if grade is not None:
            self.grades[id] = grade
        if comment is not None:
            self.comments[id] = comment

    def download(self, path):
        files = {}
        for id, (work, _) in self._work.items():
            name = self.groups[id][0] if self.groups else self.people[id]
            name = re.sub(r"""[&<>"`|':\\/]""", "", name.replace("_", " "))
            files |= {f"{name}_{id}_assignsubmission_file/{f}": text for f, text in work.items()}
        return write_zip(path, files)

    def export(self, path):
        group_of = {member: id for id, (_, members) in self.groups.items() for member in members}
        rows = []
        for id, name in self.people.items():
            owner = group_of.get(id) if self.groups else id
            _, status = self._work.get(owner, ({}, "No submission"))
            group = {"Group": self.groups.get(owner, ["Default group"])[0]} if self.groups else {}
            modified = self._modified.get(id)
            rows.append(
                {
                    "Identifier": f"Participant {id}",
                    "Full name": name,
                    "Email address": f"p{id}@example.test",
                    "Status": status + " - Graded" * (id in self.grades),
                    **group,
                    "Grade": two_places(self.grades.get(id)),
                    "Maximum Grade": two_places(self.points),
                    "Grade can be changed": "Yes",
                    "Last modified (submission)": "Friday, 1 January 2027, 9:00 AM",
                    "Last modified (grade)": modified.strftime(self._DATE) if modified else "-",
                    "Feedback comments": self.comments.get(id, ""),
                }
            )
        return write_csv(path, [rows[0], *(row.values() for row in rows)])

    def import_grades(self, content):
        header, *rows = read_csv(content)
        assert {"Identifier", "Grade", "Last modified (grade)"} <= set(header)
        for cells in rows:
            row = dict(zip(header, cells, strict=True))
            id, then = int(row["Identifier"].split()[1]), row["Last modified (grade)"]
            known = datetime.min if then == "-" else datetime.strptime(then, self._DATE)
            if self._modified.get(id, known) > known + timedelta(seconds=60):
                continue
            if row["Grade"] and self.grades.get(id) != float(row["Grade"]) <= self.points:
                self.mark(id, grade=float(row["Grade"]))
            if row["Feedback comments"] != self.comments.get(id, ""):
                self.mark(id, comment=row["Feedback comments"])

    def import_feedback(self, path):
        """Upload multiple feedback files in a zip."""
        owners = {id: ids for id, (_, ids) in self.groups.items()} or {p: [p] for p in self.people}
        for name, content in read_zip(path):
            folder, _, file = name.partition("/")
            _, id, *plugin = [*folder.split("_"), ""]
            is_valid = plugin[:2] == ["assignsubmission", "file"] and id.isdigit()
            if not is_valid or int(id) not in owners or {folder[:1], file[:1]} & {".", "~", ""}:
                self.ignored.append(name)
                continue
            for member in owners[int(id)]:
                self.files[member][file] = content
                self.mark(member)
