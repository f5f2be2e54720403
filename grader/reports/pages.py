"""Self-contained HTML pages. Everything put into a template is escaped unless marked safe."""

import base64
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from grader.text import points

_SHARED = Path(__file__).with_name("templates")
# Control characters, those that reorder the text around them, and halves of characters.
_UNSHOWABLE = re.compile("[\0-\b\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_DOCSTRING = re.compile(r':\n +r?"""(?:[^"\\]++|\\.|"(?!""))*+""" *\n', re.DOTALL)


def render_page(template: Path, script: Path | None = None, /, **context: Any) -> str:
    """A template may extend "page.html", which has the styles and the frame.

    The page may run `script`, and no other.
    """
    source = script.read_text(encoding="utf-8") if script else ""
    digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
    page = _environment(template.parent).get_template(template.name)
    text = page.render(context, script=source, script_digest=digest)
    # The same page, in which a CI runner finds no "##[command]" or "::command" of a student's.
    text = re.sub(r"::(?<=\s::)", "&#58;:", text)
    text = text.replace("##", "#&#35;")
    return _UNSHOWABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def _feedback(paragraph: str) -> Markup:
    """With `code` set as such, and a long call free to break after a bracket."""
    marked = re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(paragraph)))
    return Markup(re.sub(r"(?<=\w{12}\()", "<wbr>", marked))


def without_docstring(code: str) -> str:
    """It is the task's text, and longer than most answers."""
    return _DOCSTRING.sub(":\n", code).strip("\n")


@cache
def _environment(folder: Path) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([folder, _SHARED]),
        autoescape=True,
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "points": points,
        "feedback": _feedback,
        "without_docstring": without_docstring,
    }
    return environment
