"""The study aids as a notebook shows them, where there are calls in place of commands."""

import re
from collections.abc import Sequence

from click import unstyle

from grader.course import Course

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


def hints(course: Course, name: str, level: int = 1) -> str:
    from grader.study.hints import render

    return unstyle(render(name, max(level, 1), course, as_calls))


def explanation(course: Course, name: str) -> str:
    from grader.study.explain import render

    return unstyle(render(name, course, as_calls))


def chart(course: Course, ids: Sequence[str]) -> bytes:
    """As a PNG."""
    from grader.study.charts import figure
    from grader.study.drawing import image

    return image(figure(ids, course), "png", dots_per_inch=100)
