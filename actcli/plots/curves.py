"""The chart of functions and their derivatives."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from actcli.analysis.outline import Outline
from actcli.analysis.points import sample_points, with_gaps
from actcli.analysis.properties import limits
from actcli.common import Array, UserError
from actcli.functions.activation import Activation
from actcli.plots.chart import Chart, Dot, Panel, Series, Tangent, check_drawable

MAX_CURVES = 64
_POINTS = 1201


def curves_chart(
    functions: Sequence[Activation],
    orders: range,
    low: float,
    high: float,
    marks: Sequence[float],
    grid: bool,
    title: str | None,
) -> Chart:
    if len(functions) > MAX_CURVES:
        raise UserError(f"a picture takes at most {MAX_CURVES} functions, not {len(functions)}.")
    check_drawable(low, high)
    for x in marks:
        if not low <= x <= high:
            raise UserError(f"--mark {x:g} lies outside the range from {low:g} to {high:g}.")

    curves = [
        [_series(f, colour, order, low, high, marks) for order in orders]
        for colour, f in enumerate(functions)
    ]
    cells = [
        [Panel([each[n] for each in cell], "f" + "'" * n + "(x)") for n in orders]
        for cell in ([[each] for each in curves] if grid else [curves])
    ]
    return Chart(cells, _title(functions, grid) if title is None else title)


def _series(
    function: Activation, colour: int, order: int, low: float, high: float, marks: Sequence[float]
) -> Series:
    f, outline = function.f, Outline(function.f, low, high)
    x: Array = sample_points(low, high, _POINTS, [outline])
    torn = outline.tears(order)
    y = with_gaps(x, f.tolerant(x, order), torn)
    is_near_pole = np.zeros(x.size, bool)
    for place in torn:
        if any(map(math.isinf, outline.sides(place, order))):
            is_near_pole |= np.abs(x - place) < (high - low) / 100
    if rest := np.abs(y[~is_near_pole & np.isfinite(y)]).max(initial=0):
        y[is_near_pole & (np.abs(y) > 1.5 * rest)] = np.nan  # it would flatten the rest
    return Series(
        function.full_label,
        colour,
        x,
        y,
        dots=[dot for jump in torn for dot in _dots(outline, order, jump)],
        levels=sorted({y for y in limits(f, order).values() if y}) if order == 0 else (),
        tangents=[_tangent(outline, order, mark) for mark in marks],
    )


def _dots(outline: Outline, order: int, x: float) -> list[Dot]:
    """Open where the curve only arrives, and filled at the value that eval or grad gives."""
    taken = outline.f.at(x, order) if outline.f.kernel or outline.is_exact(x) else math.nan
    ends = [y for y in set(outline.sides(x, order)) if not math.isclose(y, taken, rel_tol=1e-13)]
    dots = [*(Dot(x, y, filled=False) for y in ends), Dot(x, taken, filled=True)]
    return [dot for dot in dots if math.isfinite(dot.y)]


def _tangent(outline: Outline, order: int, x: float) -> Tangent:
    f, has_none = outline.f, order > 0 or x in outline.breaks(0)
    slopes = [] if has_none else list(dict.fromkeys([f.at(x, 1, "left"), f.at(x, 1, "right")]))
    return Tangent(x, f.at(x, order), [slope for slope in slopes if math.isfinite(slope)])


def _title(functions: Sequence[Activation], grid: bool) -> str:
    if len(functions) == 1:
        return functions[0].full_label
    few = len(functions) <= 4 and not grid
    return ", ".join(f.label for f in functions) if few else "Activation functions"
