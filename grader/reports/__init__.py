"""One small renderer per format. Each is a module with `render(report) -> str`."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from grader.results import Report

FORMATS = {
    "text": "terminal",
    "json": "json_report",
    "junit": "junit",
    "markdown": "markdown",
    "html": "html_report",
    "gradescope": "gradescope",
}


def render(report: "Report", format_name: str) -> str:
    """Imports only the renderer that is asked for."""
    return str(importlib.import_module(f"{__name__}.{FORMATS[format_name]}").render(report))
