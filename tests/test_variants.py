"""A term's own numbers and statements."""

import hashlib
import itertools
import random
import re
import statistics
import tomllib

import numpy as np
import pytest
from keyed_support import marked
from support import LECTURE, ROOT, parse_course

from grader.authoring.compiled import for_students
from grader.authoring.notebook import notebook_text
from grader.course.cache import packed
from grader.course.sources import function_source
from grader.course.tables import table
from grader.course.variants import drawn
from grader.errors import KitError

SPRING = 'variant = "2027-spring"\n'
TERMS = [f"{year}-{season}" for year in range(2027, 2057) for season in ("spring", "autumn")]
POOLED = ("q4", "q5", "q6")


def entry(name):
    file = ROOT / "course" / f"{name if name in POOLED else 'q1-q3'}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8"))["questions"][name]


def rows(name):
    return [
        (r["truth"], r.get("topic", "")) for r in entry(name)["statements"] + entry(name)["pool"]
    ]


def draw(name, term):
    return drawn(rows(name), 6, f"{name} {entry(name)['secret']}", term)


def own(count=4, variant="autumn", secret="hidden words", note="Why."):
    def listed(numbers):
        row = '{{ text = "Claim {}.", truth = {}, explanation = "{}", topic = "t{}" }},\n'
        return "".join(row.format(n, str(n % 2 == 0).lower(), note, n // 2) for n in numbers)

    return (
        f'base = "none"\nvariant = "{variant}"\n'
        f'[questions.claims]\ntext = "Mark each."\nsecret = "{secret}"\n'
        f"statements = [{listed(range(count))}]\npool = [{listed(range(count, 14))}]\n"
    )


def claims(text):
    statements = parse_course(text).catalogue["claims"].statements.values()
    return [int(each.text[6:-1]) for each in statements]


def test_the_way_of_drawing_never_changes():
    assert claims(own()) == [5, 10, 13, 8]
    assert claims(own(count=5, variant="2028 été")) == [9, 4, 11, 13, 0]
    numbers = [parse_course(SPRING).catalogue[name].numbers for name in ("q1", "q2", "q3")]
    assert numbers == [
        ("sigmoid(0.3)", "sigmoid(2.6)", "sigmoid(-2.6)"),
        ("binary_cross_entropy(1, 0.87)",),
        ("binary_cross_entropy(0, 0.87)",),
    ]


def test_the_lectures_draws_never_change():
    """If this fails, terms that are under way would be marked by another key: undo the change."""
    course = parse_course(SPRING)
    for name, positions in {
        "q4": [12, 0, 23, 18, 11, 6],
        "q5": [5, 9, 6, 2, 22, 17],
        "q6": [3, 10, 22, 9, 20, 14],
    }.items():
        listed = entry(name)["statements"] + entry(name)["pool"]
        texts = [each.text for each in course.catalogue[name].statements.values()]
        assert texts == [" ".join(listed[at]["text"].split()) for at in positions]
    draws = [[draw(name, term) for term in TERMS] for name in POOLED]
    numbers = [entry(name)["vary"] for name in ("q1", "q2")]
    assert hashlib.sha256(ascii(draws + numbers).encode()).hexdigest()[:16] == "4935fe0bdba0fdec"


def test_the_draw_rests_on_the_secret_and_on_no_text():
    assert claims(own(note="Mended.")) == claims(own()) != claims(own(secret="other words"))
    assert claims(own().replace("Claim", "Thing")) == claims(own())
    assert claims(own(variant="")) == [0, 1, 2, 3]


def test_a_draw_is_half_true_and_repeats_a_topic_only_if_it_must():
    chance = random.Random(1)
    for number in range(150):
        pool = [(n % 2 == 0, chance.choice(["", *"abcde"][number % 2 :])) for n in range(10)]
        count = chance.randint(1, 7)

        def topics(positions, pool=pool):
            return len({pool[at][1] or at for at in positions})

        def true(positions, pool=pool):
            return sum(pool[at][0] for at in positions)

        taken = drawn(pool, count, "secret", str(number))
        assert len(set(taken)) == count
        assert abs(2 * true(taken) - count) <= 1
        rivals = (c for c in itertools.combinations(range(10), count) if true(c) == true(taken))
        assert topics(taken) == max(map(topics, rivals))


@pytest.mark.parametrize("name", POOLED)
def test_last_terms_marks_earn_what_guessing_does(name):
    truths = [truth for truth, _ in rows(name)]
    keys = [[truths[at] for at in draw(name, term)] for term in TERMS]
    assert len(truths) >= 18
    assert {sum(key) for key in keys} == {3}

    def earned(marks, key):
        return max(sum(1 if a == b else -1 for a, b in zip(marks, key, strict=True)), 0) / 6

    guesses = set(itertools.permutations(keys[0]))
    guessing = statistics.mean(earned(marks, keys[0]) for marks in guesses)
    copying = statistics.mean(itertools.starmap(earned, itertools.combinations(keys, 2)))
    assert copying == pytest.approx(guessing, abs=0.03)
    assert statistics.mean(earned(truths[:6], key) for key in keys) < guessing + 0.1


def test_no_number_of_a_variant_has_a_key_that_is_shown_elsewhere():
    vary = entry("q1")["vary"]
    z = np.array([*vary["near"][1:], *vary["far"][1:]])
    p = np.array(entry("q2")["vary"]["p"][1:])
    assert entry("q3")["vary"] == entry("q2")["vary"]
    assert p.min() > 0.7
    sigmoids, losses = 1 / (1 + np.exp([*z, *-z])), -np.log([*p, *(1 - p)])
    sources = " ".join(function_source(LECTURE, each, False) for each in LECTURE.exercises)
    examples = [float(number) for number in re.findall(r"\d\.\d{4,}", sources)]
    released = [key.value for name in ("q1", "q2", "q3") for key in table(LECTURE, "numbers", name)]
    for keys, names in (
        (sigmoids, ["sigmoid", "softplus_derivative"]),
        (losses, ["binary_cross_entropy"]),
    ):
        batches = [b for name in names for b in table(LECTURE, "practice", name).batches.values()]
        expected = [each.expected for batch in batches for each in batch.probes]
        shown = np.concatenate([examples, released, *expected], axis=None)
        assert keys[np.abs(keys[:, None] - shown).min(axis=1) <= 0.001].tolist() == []


def test_everything_follows_the_variant(grader):
    course = parse_course(SPRING)
    notebook = notebook_text(course, solved=False)
    assert "{{" not in notebook
    assert not re.search(r"sigmoid\(0\)|prediction is (still )?0\.9\b", notebook)
    for name in ("q1", "q2", "q3", *POOLED):
        question = course.catalogue[name]
        assert not re.search(
            r"\([a-f]\)", " ".join([*question.hints, question.idea, question.about])
        )
        answer = function_source(course, question, True).splitlines()[-2].strip()
        assert marked(grader, name, answer, course).share == 1
    text = course.catalogue["q1"].text
    asked = np.array(re.findall(r"sigmoid\((-?[\d.]+)\)", text), float)
    assert marked(grader, "q1", str((1 / (1 + np.exp(-asked))).tolist()), course).share == 1
    assert marked(grader, "q1", "0.5, 0.8808, 0.1192", course).share == 0


def test_a_statement_of_a_variant_may_be_left_out(grader):
    whole = parse_course(SPRING).catalogue["q4"].statements
    course = parse_course(f'{SPRING}leave_out = ["q4.a"]')
    marks = {letter: each.truth != (letter == "a") for letter, each in whole.items()}
    assert course.catalogue["q4"].statements == whole
    assert marked(grader, "q4", repr(marks), course).share == 1


@pytest.mark.parametrize("settings", ["", SPRING, f"{SPRING}show_keys = true"])
def test_students_get_nothing_of_the_rest_of_the_pool(settings):
    course = parse_course(settings)
    released = packed(for_students(course)).decode(errors="ignore")
    for name in POOLED:
        question = course.catalogue[name]
        assert len(question.undrawn) >= 12
        assert all(each.text in released for each in question.statements.values())
        assert not any(each.text in released for each in question.undrawn)
        assert entry(name)["secret"] not in released


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (own().replace('secret = "hidden words"', ""), "secret' is missing"),
        (own().replace("false", "true"), "need 2 true and 2 false"),
        (f'{SPRING}[questions.q2]\ntext = "It is 0.9."', r"must show \{\{p\}\}"),
        ("[questions.q2]\nvary.p = [0.8]", "must list the usual number"),
    ],
)
def test_a_faulty_entry_is_refused(text, complaint):
    with pytest.raises(KitError, match=complaint):
        parse_course(text)
