"""The quiz as a cell's output. It waits for nothing, and needs no script, style sheet or widget.

Each possible answer is a <details> that opens on its verdict, which every notebook viewer keeps.
"""

import random
from html import escape

from grader.course import Course
from grader.probes.quiz import Item, written
from grader.probes.tables import NumberKey
from grader.study import quiz

_MOST_WRONG = 3
# Colours are only borders, so that the text suits a light page and a dark one.
_RIGHT, _WRONG, _PLAIN = "#2e9e4f", "#d6493b", "#888888"


def show(course: Course, name: str | None) -> None:
    from IPython.display import display

    items = quiz.drawn(course, name)
    print("Practice, which does not count towards your mark. Run the cell again for another draw.")
    display({"text/html": as_html(items), "text/plain": as_text(items)}, raw=True)


def as_text(items: list[Item]) -> str:
    questions = [f"{n}. {item.text} ({item.wanted})" for n, item in enumerate(items, start=1)]
    answers = [f"{n}. {item.solution}" for n, item in enumerate(items, start=1)]
    return "\n".join([*questions, "", "Answers", *answers])


def as_html(items: list[Item]) -> str:
    rows = "".join(
        f'<li style="margin-bottom:1em">{escape(item.text)}{_answers(item)}</li>' for item in items
    )
    # The classes keep MathJax from reading the text between two dollar signs as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width:48em;line-height:1.5">'
        f"<ol>{rows}</ol></div>"
    )


def _answers(item: Item) -> str:
    wrong = _wrong_answers(item)
    if not wrong:
        return _reveal(f"Decide on {item.wanted}, and then click here", item.solution, _PLAIN)
    options = [(item.answer, f"Right. {item.explanation}", _RIGHT)]
    for answer, advice in wrong:
        options.append((answer, f"Not right. {advice} {item.solution}", _WRONG))
    # In an order that tells nothing: true before false, and numbers by size.
    options.sort(key=lambda option: float(option[0]) if item.is_number else option[0] == "false")
    how = "Work it out, and then click your result." if item.is_number else "Click your answer."
    reveals = (_reveal(answer.capitalize(), *rest) for answer, *rest in options)
    return f" <em>{how}</em>{''.join(reveals)}"


def _wrong_answers(item: Item) -> list[tuple[str, str]]:
    """Each with its advice. For a number, they are what the named mistakes come to."""
    if isinstance(key := item.key, bool):
        return [(str(not key).lower(), "")]
    if not isinstance(key, NumberKey):
        return []
    named = {written(value, key): advice for value, _, advice in key.mistakes}
    # Those that the function can give come first, since the others are seen through at a glance.
    low, high, _ = key.bounds
    shuffled = random.sample(list(named.items()), len(named))
    return sorted(shuffled, key=lambda each: not low <= float(each[0]) <= high)[:_MOST_WRONG]


def _reveal(label: str, text: str, colour: str) -> str:
    return (
        '<details style="margin:0.2em 0"><summary style="cursor:pointer;display:list-item">'
        f'{escape(label)}</summary><div style="margin:0.2em 0 0.4em 1em;padding-left:0.6em;'
        f'border-left:4px solid {colour}">{escape(text)}</div></details>'
    )
