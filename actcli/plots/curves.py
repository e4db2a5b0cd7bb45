"""The chart of functions and their derivatives."""

from __future__ import annotations

from collections.abc import Sequence

from actcli.analysis.points import jumps, sample_points, with_gaps
from actcli.analysis.properties import limits
from actcli.common import Array, UserError
from actcli.functions.activation import Activation
from actcli.functions.piecewise import Piecewise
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
    f = function.f
    x: Array = sample_points(low, high, _POINTS, [f])
    torn = [jump for jump in jumps(f, order) if low <= jump <= high]
    return Series(
        function.full_label,
        colour,
        x,
        with_gaps(x, f(x, order), torn),
        dots=[dot for jump in torn for dot in _dots(f, order, jump)],
        levels=sorted({y for y in limits(f, order).values() if y}) if order == 0 else (),
        tangents=[_tangent(f, order, mark) for mark in marks],
    )


def _dots(f: Piecewise, order: int, x: float) -> list[Dot]:
    """Open where the curve only arrives, and filled at the value that eval or grad gives."""
    taken = f.at(x, order)
    ends = {f.at(x, order, "left"), f.at(x, order, "right")} - {taken}
    return [*(Dot(x, y, filled=False) for y in ends), Dot(x, taken, filled=True)]


def _tangent(f: Piecewise, order: int, x: float) -> Tangent:
    has_none = order > 0 or x in f.breaks(0)
    slopes = [] if has_none else list(dict.fromkeys([f.at(x, 1, "left"), f.at(x, 1, "right")]))
    return Tangent(x, f.at(x, order), slopes)


def _title(functions: Sequence[Activation], grid: bool) -> str:
    if len(functions) == 1:
        return functions[0].full_label
    few = len(functions) <= 4 and not grid
    return ", ".join(f.label for f in functions) if few else "Activation functions"
