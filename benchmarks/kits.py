"""This checkout, the first release and the student's zip, each installed as a user installs it."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from functools import cached_property, partial
from pathlib import Path

import cohort
from measure import Command

RELEASED = "e77c81c"

remove = partial(shutil.rmtree, ignore_errors=True)


def restore(original: Path, copy: Path) -> None:
    remove(copy)
    shutil.copytree(original, copy)


class Kit:
    """It has an environment and a cache of its own, and shares the benchmark's libraries."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.cache, self.tools = folder, folder / "cache", folder / "venv" / "bin"
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder / "venv"}))
        self.stubs = folder / "release" / "student" / "exercises"
        self.nbgrader = folder / "release" / "nbgrader"

    def install(self, source: Path) -> "Kit":
        venv.create(self.folder / "venv", symlinks=True)
        pip = [sys.executable, "-m", "pip", "--python", self.tools / "python"]
        Command([*pip, "install", "--no-deps", "--compile", source], self.folder, self.cache).run()
        (self.packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        shutil.copytree(self.packages, self.folder / "as-installed")
        return self

    def reinstall(self) -> None:
        restore(self.folder / "as-installed", self.packages)
        remove(self.cache)

    def grade(self, *words: object, **options: object) -> Command:
        return Command([self.tools / "grade", *words], self.folder, self.cache, **options)

    def prepare(self) -> "Kit":
        """Release the lecture, and fill the cache with the help of students who are never timed."""
        self.grade("release", "release").run()
        generate = [self.tools / "python", "-m", "nbgrader", "generate_assignment", cohort.NAME]
        Command(generate, self.nbgrader, self.cache).run()
        for number in range(-4, 0):
            work = cohort.student(number, mistakes=len(cohort.SOLVED))
            cohort.write_folder(self.folder / "warm-up" / f"s{-number}", work, self.stubs)
        self.grade("class", "warm-up", "--output", "warm-up-results").run()
        return self

    @property
    def notebook(self) -> str:
        return cohort.handed_out(self.nbgrader)


class Kits:
    """Each is installed when a part first needs it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def ours(self) -> Kit:
        return Kit(self.folder / "ours").install(cohort.ROOT).prepare()

    @cached_property
    def released(self) -> Kit:
        archive, source = self.folder / "released.zip", self.folder / "released-source"
        subprocess.run(["git", "archive", "-o", archive, RELEASED], cwd=cohort.ROOT, check=True)
        shutil.unpack_archive(archive, source)
        return Kit(self.folder / "released").install(source).prepare()

    @cached_property
    def students(self) -> Kit:
        shutil.unpack_archive(self.ours.folder / "release/student.zip", self.folder / "unzipped")
        return Kit(self.folder / "students").install(self.folder / "unzipped" / cohort.NAME)

    @property
    def both(self) -> dict[str, Kit]:
        """By what is added to a row's name."""
        return {"": self.ours, f", {RELEASED}": self.released}
