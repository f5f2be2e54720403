"""Running `grade class` on a folder's in/, and acting on its out/."""

import csv

from support import grade


def grade_class(folder, *words, **options):
    return grade("class", "in", "--output", "out", *words, cwd=folder, **options)


def grades(folder):
    with (folder / "out/grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def decide(folder, *rows):
    with (folder / "out/adjustments.csv").open("a", encoding="utf-8") as file:
        file.writelines(f"{row}\n" for row in rows)
