"""Self-contained HTML pages. Everything put into a template is escaped unless marked safe."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from grader.text import points

_SHARED = Path(__file__).with_name("templates")


def render_page(template: Path, **context: Any) -> str:
    """A template may extend "page.html", which has the styles and the frame."""
    return _environment(template.parent).get_template(template.name).render(context)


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
    environment.filters["points"] = points
    return environment
