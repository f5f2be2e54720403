"""What the course's charts and the lab's share: the look of lines and axes, and saving."""

import io
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

# From Okabe and Ito's palette, for colour-blind readers. The dashes differ too, for print.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00")
_DASHES = ("-", (0, (4, 2)), (0, (1, 1.2)))
_UNDATED = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def pen(index: int) -> dict[str, Any]:
    """The look of the line with this place in a chart."""
    # After the plain patterns come a dash and one dot, a dash and two dots, and so on.
    dots = index + 1 - len(_DASHES)
    dashes = (0, (5, 1.2, *(1, 1.2) * dots)) if dots > 0 else _DASHES[index]
    return {"color": _COLOURS[index % len(_COLOURS)], "linestyle": dashes, "linewidth": 2}


def label(axes: Axes, title: str, across: str, up: str) -> None:
    axes.set(title=title, xlabel=across, ylabel=up)
    as_typed([axes.title, axes.xaxis.label, axes.yaxis.label])
    axes.grid(color="#e3e3e3")
    axes.spines[["top", "right"]].set_visible(False)


def as_typed(texts: list[Text]) -> None:
    """A course's dollar sign is a dollar sign, and starts no formula."""
    for text in texts:
        text.set_parse_math(False)


def image(figure: Figure, format_name: str, dots_per_inch: int = 120) -> bytes:
    """The same figure always gives the same bytes."""
    buffer = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "activation-kit"}):
        figure.savefig(
            buffer, format=format_name, dpi=dots_per_inch, metadata=_UNDATED.get(format_name)
        )
    return buffer.getvalue()
