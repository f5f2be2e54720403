"""The marks by section and exercise, at the top of nbgrader's feedback page."""

import html
import re
from collections.abc import Iterator
from typing import Any

from grader.classroom.nbgrader.graded_notebook import NO_RESPONSE
from grader.classroom.nbgrader.released import Cell, checked_exercise, has_flag
from grader.submissions.notebook import grade_id
from grader.text import points

_CONTENTS = re.compile(r'<div id="toc">.*?</div>', re.DOTALL)
# Less its points, which may have been mended.
_HEADING = re.compile(r"## (.+?)(?: \([\d.]+ points?\))?$", re.MULTILINE)
_STYLE = """<style>
#toc table { width: 100%; margin-bottom: 0.5em }
#toc th, #toc td { padding: 0.3em 1em 0.3em 0; vertical-align: top; border-top: 1px solid #ddd }
#toc th { width: 25% }
#toc td a { display: inline-block; margin-right: 1.2em }
#toc .sum { white-space: nowrap; text-align: right }
#toc .short { color: #a3261f; font-weight: bold }
</style>"""


def with_summary(page: str, cells: list[Cell], penalty: float, unmarked: set[str]) -> str:
    """nbgrader's list calls every check "Test cell". `cells` have been given their scores."""
    sections: dict[str, list[Cell]] = {}
    title = ""
    for cell in cells:
        if cell["cell_type"] == "markdown" and (heading := _HEADING.match(cell["source"])):
            title = heading[1]
        if has_flag(cell, "grade") or has_flag(cell, "task"):
            sections.setdefault(title, []).append(cell)
    rows = [
        f'<tr><th scope="row">{html.escape(title)}</th><td class="sum">{_out_of(members)}</td>'
        f"<td>{' '.join(_link(cell, unmarked) for cell in members)}</td></tr>"
        for title, members in sections.items()
    ]
    if penalty:
        rows.append(
            '<tr class="short"><th scope="row">Late submission penalty</th>'
            f'<td class="sum">-{points(penalty)}</td><td></td></tr>'
        )
    comments = f"<p>Comments on: {links}</p>" if (links := ", ".join(_comments(cells))) else ""
    summary = f'<div id="toc">{_STYLE}<table>{"".join(rows)}</table>{comments}</div>'
    return _CONTENTS.sub(lambda found: summary, page, count=1)


def _about(cell: Cell) -> Any:
    return cell["metadata"]["nbgrader"]


def _out_of(cells: list[Cell]) -> str:
    score, most = (sum(_about(cell)[key] for cell in cells) for key in ("score", "points"))
    return f"{points(score)} / {points(most)}"


def _link(cell: Cell, unmarked: set[str]) -> str:
    name, about = grade_id(cell), _about(cell)
    label = name if has_flag(cell, "solution") else checked_exercise(cell["source"]) or name
    state = _out_of([cell]) if about["points"] or about["score"] else "(left out)"
    if name in unmarked:
        state = "(not marked yet)"
    kind = ' class="short"' if about["score"] < about["points"] else ""
    anchor = f"comment-{name}" if has_flag(cell, "task") else name
    return f'<a href="#{html.escape(anchor)}"{kind}>{html.escape(label)} {state}</a>'


def _comments(cells: list[Cell]) -> Iterator[str]:
    for cell in cells:
        name = html.escape(grade_id(cell))
        if name and _about(cell).get("comment") not in (None, "", NO_RESPONSE):
            yield f'<a href="#comment-{name}">{name}</a>'
