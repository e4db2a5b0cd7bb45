import math
import os
import re
from collections.abc import Sequence
from typing import Annotated

from typer import Option

from actcli.analysis.properties import limits
from actcli.analysis.sampling import jumps, sample_points, with_gaps
from actcli.cli.options import Derivatives, Functions, Start, Stop
from actcli.common import Array, UserError
from actcli.functions.activation import Activation
from actcli.functions.registry import resolve_all
from actcli.functions.shape import Shape
from actcli.inputs.ranges import span
from actcli.render.chart import Chart, Dot, Panel, Series, Tangent, check_drawable
from actcli.render.files import destination, is_standard_output
from actcli.render.pictures import Look, parse_size, picture_file

MAX_CURVES = 64
_POINTS = 1201


def command(
    names: Functions = None,
    *,
    derivatives: Derivatives,
    start: Start = None,
    stop: Stop = None,
    grid: Annotated[bool, Option("--grid", help="Give each function its own axes.")] = False,
    mark: Annotated[
        list[float] | None, Option(metavar="X", help="Show the point at X and its tangent.")
    ] = None,
    title: Annotated[str | None, Option(metavar="TEXT", help='The title; "" for none.')] = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FILE", help="Where to save it: .png, .svg or .pdf."),
    ] = None,
    dark: Annotated[bool, Option("--dark", help="Light curves on a dark ground.")] = False,
    size: Annotated[
        str | None, Option(metavar="WxH", help="In inches (8x5) or pixels (1920x1080).")
    ] = None,
    dpi: Annotated[int, Option(metavar="N", min=20, max=2400, help="Pixels per inch.")] = 150,
    terminal: Annotated[bool, Option("--terminal", "-t", help="Draw in the terminal.")] = False,
) -> None:
    """Save a picture of functions, and print its path.

    \b
    Examples:
      actcli plot sigmoid --derivative
      actcli plot relu gelu silu --mark -1 -o slide.pdf
      actcli plot all --grid
      actcli plot tanh --terminal

    Without --output the file is named after the functions, and never replaces another.
    """
    functions, marks = resolve_all(names), mark or []
    if len(functions) > MAX_CURVES:
        raise UserError(f"a picture takes at most {MAX_CURVES} functions, not {len(functions)}.")
    if not all(map(math.isfinite, marks)):
        raise UserError("--mark must be finite.")
    low, high = span(start, stop, [*marks, *(x for f in functions for x in f.f.breaks(1))])
    check_drawable(low, high)
    for x in marks:
        if not low <= x <= high:
            raise UserError(f"--mark {x:g} lies outside the range from {low:g} to {high:g}.")

    curves = [
        [_series(f, colour, order, low, high, marks) for order in derivatives.orders]
        for colour, f in enumerate(functions)
    ]
    cells = [
        [Panel([each[n] for each in cell], "f" + "'" * n + "(x)") for n in derivatives.orders]
        for cell in ([[each] for each in curves] if grid else [curves])
    ]
    chart = Chart(cells, _title(functions, grid) if title is None else title)
    if terminal:
        from actcli.render.terminal_chart import draw

        if output is not None:
            raise UserError("--terminal draws on standard output, so it takes no --output.")
        with destination(None) as screen:
            screen.file.write(draw(chart))
        return
    look = Look(dark, parse_size(size, dpi) if size is not None else None, dpi)
    prints_path = output is None or not is_standard_output(output)
    with picture_file(output, look, _file_stem(functions)) as save:
        path = save(chart)
    if prints_path:
        with destination(None) as screen:
            screen.file.write(os.fsencode(path) + b"\n")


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


def _dots(f: Shape, order: int, x: float) -> list[Dot]:
    """Open where the curve only arrives, and filled at the value that eval or grad gives."""
    taken = f.at(x, order)
    ends = {f.at(x, order, "left"), f.at(x, order, "right")} - {taken}
    return [*(Dot(x, y, filled=False) for y in ends), Dot(x, taken, filled=True)]


def _tangent(f: Shape, order: int, x: float) -> Tangent:
    has_none = order > 0 or x in f.breaks(0)
    slopes = [] if has_none else list(dict.fromkeys([f.at(x, 1, "left"), f.at(x, 1, "right")]))
    return Tangent(x, f.at(x, order), slopes)


def _title(functions: Sequence[Activation], grid: bool) -> str:
    if len(functions) == 1:
        return functions[0].full_label
    few = len(functions) <= 4 and not grid
    return ", ".join(f.label for f in functions) if few else "Activation functions"


def _file_stem(functions: Sequence[Activation]) -> str:
    stem = "-".join(dict.fromkeys(f.label.partition(":")[0] for f in functions))
    return re.sub(r"[^\w.-]", "_", stem) if len(stem) <= 80 else "activations"
