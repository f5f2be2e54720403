"""The parts that time one person's commands."""

import shutil
from functools import partial

import cohort
import formulas
import interactive
import peers
from kits import RELEASED, Kits, remove
from marks import checked_run
from measure import in_turns, side_by_side, table

_FORMATS = ("json", "junit", "markdown", "html", "gradescope")


def one_submission(kits: Kits, number: int, rounds: int) -> None:
    work, commands = cohort.student(number), {}
    folder, notebook = "`grade run`, folder", "`grade run`, notebook"
    for suffix, kit in kits.both.items():
        files = cohort.write_folder(kit.folder / "one", work, kit.stubs)
        cells = cohort.write_notebook(kit.folder / "one-notebook", work, kit.notebook)
        commands[folder + suffix] = checked_run(kit, files, work)
        commands[notebook + suffix] = checked_run(kit, cells, work)
    commands |= peers.for_one_submission(kits.folder / "peers", kits.ours, work)
    targets = [
        (folder, "1.2×; ahead", f"{folder}, {RELEASED}", peers.BARE_PYTEST),
        (notebook, "1.2×", f"{notebook}, {RELEASED}", "`nbgrader validate`", "`otter check`"),
    ]
    table("One submission with mistakes", side_by_side(commands, rounds), targets)


def a_student(kits: Kits, number: int, rounds: int) -> None:
    kit, stubs, notebook = kits.students, kits.ours.stubs, kits.ours.notebook
    work, solved = cohort.student(number), cohort.student(number, mistakes=0)
    files = cohort.write_folder(kit.folder / "mistakes", work, stubs)
    faulty = checked_run(kit, files, work)
    right = checked_run(kit, cohort.write_folder(kit.folder / "solved", solved, stubs), solved)
    slow = cohort.write_notebook(kit.folder / "experiments", solved, notebook, experiments=3)
    plots = cohort.write_notebook(kit.folder / "plots", work, notebook, plots=20 * 2**20)

    def only_right_answers_so_far() -> None:
        kit.reinstall()
        right.run()

    first, mistake, later = "The first run", "The first mistakes", "A later run"
    experiments = "A solved notebook with 90 s of experiments"
    commands = {
        first: faulty._replace(reset=kit.reinstall),
        mistake: faulty._replace(reset=only_right_answers_so_far),
        later: faulty,
        experiments: checked_run(kit, slow, solved),
        f"{experiments}, whole kit": checked_run(kits.ours, slow, solved),
        "A notebook with 20 MB of plots": checked_run(kit, plots, work),
        "`grade submit`, folder": kit.grade("submit", files, "--output", "files.zip"),
        "`grade submit`, 20 MB notebook": kit.grade("submit", plots, "--output", "plots.zip"),
        "`grade practice`, 5 questions": kit.grade("practice", typed="\n" * 5, prints="5 of 5"),
        "`grade practice`, 50 questions": kit.grade(
            "practice", "--count", 50, typed="\n" * 50, prints="50 of 50"
        ),
    }
    figures = side_by_side(commands, rounds)
    figures["`--watch`, save to report"] = interactive.save_to_report(kit, stubs, saves=9)
    figures |= interactive.lone_notebook(kit.folder / "kernel", notebook, number)
    targets = [(first, "1×", later), (mistake, "1×", later), (experiments, "Under 2 s")]
    table("With the student's release", figures, targets)


def other_commands(kits: Kits, number: int) -> None:
    kit, work = kits.ours, cohort.student(number)
    faulty = checked_run(kit, cohort.write_folder(kit.folder / "mistakes", work, kit.stubs), work)
    cohort.write_folder(kit.folder / "solved", cohort.student(number, mistakes=0), kit.stubs)

    def grade(line: str, *stale: str):
        def reset() -> None:
            for name in ("new", *stale):
                remove(kit.folder / name)

        return kit.grade(*line.split(), reset=reset)

    short = ["--help", "hint sigmoid", "explain sigmoid", "init new", "new new", "plot"]
    short += [f"run mistakes --format {name}" for name in _FORMATS]
    figures = side_by_side({f"`grade {line}`": grade(line) for line in short}, rounds=3)
    long = {f"`grade {line}`": grade(line) for line in ("lab solved", "release new", "audit")}
    cold = kit.folder / "cold"
    long |= {
        "`grade run`, empty cache": faulty._replace(cache=cold, reset=partial(remove, cold)),
        "`grade release`, empty cache": grade("release new", "cold")._replace(cache=cold),
    }
    table("Other commands", figures | in_turns(long))


def large_course(kits: Kits, count: int) -> None:
    kit, course = kits.ours, kits.ours.folder / "formulas"
    work = formulas.write_course(course, count)
    kit.grade("init", "stubs", "--course", course).run()
    files = cohort.write_folder(kit.folder / "answers", work, kit.folder / "stubs" / "exercises")
    cache = kit.folder / "formulas-cache"
    first = kit.grade("run", files, "--course", course, "--fail-under", 1)._replace(cache=cache)
    figures = in_turns({"`grade run`, empty cache": first})
    shutil.copytree(cache, kit.cache, dirs_exist_ok=True)
    later = checked_run(kit, files, work, "--course", course)
    figures |= side_by_side({"`grade run`, later": later}, rounds=3)
    release = kit.grade("release", "formulas-release", "--course", course)
    figures |= in_turns({"`grade release`, the first": release})
    table(f"A course of {count} formulas and their derivatives", figures)
