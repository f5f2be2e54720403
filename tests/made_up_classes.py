"""Classes drawn from the answers in data/, with disguised copies planted among them.

Run as a script, it prints how many of the copies are found, and how many other pairs.
"""

import ast
import random
import time
import tomllib
from collections import defaultdict
from functools import cache
from itertools import combinations
from pathlib import Path

from grader.classroom.alike import alike_pairs, fingerprints
from grader.results import ExerciseResult

STATUS = {"right": "passed", "fragile": "partial", "wrong": "failed"}


@cache
def answers():
    """By exercise and then verdict, the shortest first."""
    found = defaultdict(lambda: defaultdict(list))
    # The sets that have right, fragile and wrong answers to each of their exercises.
    names = ("answers.toml", "held_out.toml", "more_answers.toml")
    paths = [Path(__file__).with_name("data") / name for name in names]
    entries = [
        e for path in paths for e in tomllib.loads(path.read_text("utf-8")).get("answer", [])
    ]
    for entry in sorted(entries, key=lambda entry: len(entry["code"])):
        mistake = entry.get("mistake", [])
        mistakes = [mistake] if isinstance(mistake, str) else mistake[:1]
        status, id = STATUS[entry["verdict"]], entry["function"]
        result = ExerciseResult(id, status, 0, 1, mistakes, answer=entry["code"])
        found[id][entry["verdict"]].append(result)
    return found


def independent(rng, alike_by_nature=False):
    """If `alike_by_nature`, short answers are the likelier, more so for some students."""
    skill, taste = rng.uniform(0.5, 1), rng.uniform(0, 3) * alike_by_nature
    work = []
    for by_verdict in answers().values():
        verdict = "right" if rng.random() < skill else rng.choice(["fragile", "wrong", "wrong"])
        choices = by_verdict[verdict]
        work += rng.choices(choices, [(rank + 1) ** -taste for rank in range(len(choices))])
    return work


def disguised(result, rng):
    """With other variable and helper names, layout, comments and docstrings."""
    try:
        tree = ast.parse(result.answer)
    except SyntaxError:
        return result
    nodes = list(ast.walk(tree))
    own = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    own |= {n.arg for n in nodes if isinstance(n, ast.arg)}
    own |= {n.name for n in nodes if isinstance(n, ast.FunctionDef)}
    names = {name: f"v{rng.randrange(10**9)}" for name in sorted(own - set(answers()))}
    for node in nodes:
        for kind, field in ((ast.Name, "id"), (ast.arg, "arg"), (ast.FunctionDef, "name")):
            if isinstance(node, kind):
                setattr(node, field, names.get(getattr(node, field), getattr(node, field)))
        if isinstance(node, ast.FunctionDef):
            node.body.insert(0, ast.Expr(ast.Constant(f"My own work, number {rng.random()}.")))
    text = ast.unparse(tree).replace("np.", "numpy.").replace("\n", "  # A step.\n\n")
    return ExerciseResult(result.id, result.status, 0, 1, result.mistakes, answer=text)


def copy_of(work, rng, share=1.0, alike_by_nature=False):
    own = independent(rng, alike_by_nature)
    taken = rng.sample(range(len(work)), round(share * len(work)))
    return [disguised(work[i], rng) if i in taken else own[i] for i in range(len(work))]


def made_up_class(size, groups, seed, alike_by_nature=False):
    """`groups` are (members, share copied). Gives the work by id, and each group's ids."""
    rng = random.Random(seed)
    ids = [f"s{number}" for number in rng.sample(range(size), size)]
    work = {id: independent(rng, alike_by_nature) for id in ids}
    planted = []
    for members, share in groups:
        planted.append(sorted(ids.pop() for _ in range(members)))
        source, *copiers = planted[-1]
        work |= {id: copy_of(work[source], rng, share, alike_by_nature) for id in copiers}
    return work, planted


def pairs_in(work):
    return alike_pairs({id: fingerprints(results) for id, results in work.items()})


def measure(size, runs, alike_by_nature):
    kinds = [(2, 1.0), (4, 1.0), (2, 0.8), (2, 0.5)] * max(1, size // 200)
    found, due, false, seconds = defaultdict(int), defaultdict(int), 0, 0.0
    for seed in range(1_000, 1_000 + runs):
        work, planted = made_up_class(size, kinds, seed, alike_by_nature)
        prints = {id: fingerprints(results) for id, results in work.items()}
        start = time.process_time()
        pairs = {(pair.a, pair.b) for pair in alike_pairs(prints)}
        seconds += time.process_time() - start
        for kind, ids in zip(kinds, planted, strict=True):
            true = set(combinations(ids, 2))
            found[kind] += len(pairs & true)
            due[kind] += len(true)
            pairs -= true
        false += len(pairs)
    shares = ", ".join(f"{n} with {s:.0%}: {found[n, s]}/{due[n, s]}" for n, s in due)
    print(f"{runs} classes of {size}. {shares}. Other pairs: {false}. {seconds / runs:.2f} s each.")


if __name__ == "__main__":
    for alike_by_nature in (False, True):
        print("Short answers are favoured:" if alike_by_nature else "Answers are drawn evenly:")
        for size, runs in ((20, 50), (200, 20), (2_000, 5)):
            measure(size, runs, alike_by_nature)
