"""The study aids as a notebook shows them, where there are calls in place of commands."""

import base64
import re
from collections.abc import Sequence
from importlib.util import find_spec

from click import unstyle

from grader.course import Course
from grader.errors import KitError
from grader.study.explain import render as render_explanation
from grader.study.hints import render as render_hints

_CALLS = {"plot": "chart", "explain": "explain", "hint": "hint"}
# Only backticks can tell where several ids stop. Without them, a command has one.
_COMMAND = re.compile(
    r"\bgrade (plot|explain|hint)((?: (?:--level )?[\w-]+)*(?=`)|(?: \w+)(?: --level \d+)?)"
)


def as_calls(text: str) -> str:
    def call(command: re.Match[str]) -> str:
        words = [word for word in command[2].split() if word != "--level"]
        arguments = (word if word.isdigit() else f'"{word}"' for word in words)
        return f"{_CALLS[command[1]]}({', '.join(arguments)})"

    return _COMMAND.sub(call, text)


def hints(course: Course, name: str, level: int) -> str:
    return unstyle(render_hints(name, max(level, 1), course, as_calls))


def explanation(course: Course, name: str) -> str:
    return unstyle(render_explanation(name, course, as_calls))


def show_chart(course: Course, ids: Sequence[str]) -> None:
    if not find_spec("matplotlib"):
        raise KitError("Run `%pip install matplotlib` in a new cell, and then this cell again.")
    from IPython.display import display

    from grader.study.charts import figure
    from grader.study.drawing import image

    picture = base64.b64encode(image(figure(ids, course), "png", dots_per_inch=100)).decode()
    alt = f"Chart: {', '.join(ids) or 'all'}"
    # Not as an Image, which takes no `alt` in Colab's IPython 7.
    display(
        {"image/png": picture, "text/plain": alt}, metadata={"image/png": {"alt": alt}}, raw=True
    )
