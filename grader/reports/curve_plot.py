"""A student's curve over the right one, as SVG. Matplotlib is too slow for a class."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from grader.results import Curve

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 392, 10, 196
# The chart follows the student's curve this many heights of the right one, and no further.
_REACH = 2


class Plot(NamedTuple):
    # It has colours of its own, for where it is shown as an image. A page's style overrides them.
    svg: str
    # It follows the curve's call.
    caption: str


def plotted(curve: Curve) -> Plot:
    finite = [y for y in curve.given if y is not None]
    lowest, highest = min(0, *curve.expected), max(0, *curve.expected)
    reach = _REACH * (highest - lowest or 1)
    low = max(min([lowest, *finite]), lowest - reach)
    high = min(max([highest, *finite]), highest + reach)
    high = high if high > low else low + 1
    first, last = curve.inputs[0], curve.inputs[-1]

    def across(x: float) -> float:
        return round(_LEFT + (x - first) / (last - first) * (_RIGHT - _LEFT), 1)

    def up(y: float) -> float:
        return round(_BOTTOM - (y - low) / (high - low) * (_BOTTOM - _TOP), 1)

    def path(values: Sequence[float | None]) -> str:
        # In whole tenths of a unit, which are much quicker to write than fractions.
        steps, pen, scale = [], "M", 10 * (_BOTTOM - _TOP) / (high - low)
        for x, y in zip(tenths_across, values, strict=True):
            if y is None or not low <= y <= high:
                pen = "M"
            else:
                steps.append(f"{pen}{x} {int(10 * _BOTTOM + 0.5 - (y - low) * scale)}")
                pen = "L"
        return "".join(steps)

    stretch = 10 * (_RIGHT - _LEFT) / (last - first)
    tenths_across = [int(10 * _LEFT + 0.5 + (x - first) * stretch) for x in curve.inputs]
    ticks = (-4, -2, 0, 2, 4) if first < 0 else (0.25, 0.5, 0.75)
    heights = [low, high, *([0] if min(-low, high) > (high - low) / 10 else [])]
    labels = [(across(x), _BOTTOM + 18.0, "middle", f"{x:g}") for x in ticks]
    labels += [(_LEFT - 6, up(y) + 4, "end", f"{round(y, 2) + 0:.3g}") for y in heights]
    labels.append((_RIGHT, _BOTTOM + 18, "end", curve.variable))
    axes = f"M{_LEFT} {up(0)}H{_RIGHT}M{across(max(first, 0))} {_TOP}V{_BOTTOM}"
    is_cut = any(y is None or not low <= y <= high for y in curve.given)
    caption = "the solid line is yours, and the dashed line is right."
    caption += " Yours runs off the chart." * is_cut
    texts = (
        f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
        for x, y, anchor, text in labels
    )
    svg = (
        '<svg xmlns="http://www.w3.org/2000/svg" class="plot" width="400" height="220"'
        ' viewBox="0 0 400 220" role="img" font-family="sans-serif" font-size="13">'
        f"<title>{escape(curve.call)}: {caption}</title>"
        f'<rect width="400" height="220" fill="#fff"/><g fill="#555">{"".join(texts)}</g>'
        f'<path class="axis" d="{axes}" stroke="#bbb"/>'
        '<g transform="scale(.1)" fill="none" stroke-linejoin="round">'
        f'<path class="yours" d="{path(curve.given)}" stroke="#b3261e" stroke-width="30"/>'
        f'<path class="right" d="{path(curve.expected)}" stroke="#0b57d0" stroke-width="20"'
        ' stroke-dasharray="60 40"/></g></svg>'
    )
    return Plot(svg, caption)
