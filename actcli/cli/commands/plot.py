import math
import os
import re
from collections.abc import Sequence
from typing import Annotated

from typer import Option

from actcli.analysis.outline import Outline
from actcli.analysis.points import span
from actcli.cli.options import Derivatives, Functions, Start, Stop
from actcli.cli.picture_option import Dark, Dpi, Size, Title
from actcli.common import UserError
from actcli.functions.activation import Activation
from actcli.functions.lookup import resolve_all
from actcli.plots.curves import curves_chart
from actcli.plots.saving import parse_look, picture_file
from actcli.writers.files import destination, is_standard_output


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
    title: Title = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FILE", help="Where to save it: .png, .svg or .pdf."),
    ] = None,
    dark: Dark = False,
    size: Size = None,
    dpi: Dpi = None,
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
    if not all(map(math.isfinite, marks)):
        raise UserError("--mark must be finite.")
    low, high = span(start, stop, [*marks, *(x for f in functions for x in Outline(f.f).breaks(1))])
    chart = curves_chart(functions, derivatives.orders, low, high, marks, grid, title)
    if terminal:
        from actcli.plots.braille import draw

        if output is not None:
            raise UserError("--terminal draws on standard output, so it takes no --output.")
        with destination(None) as screen:
            screen.file.write(draw(chart))
        return
    look = parse_look(dark, size, dpi)
    prints_path = output is None or not is_standard_output(output)
    with picture_file(output, look, _file_stem(functions)) as save:
        path = save(chart)
    if prints_path:
        with destination(None) as screen:
            screen.file.write(os.fsencode(path) + b"\n")


def _file_stem(functions: Sequence[Activation]) -> str:
    stem = "-".join(dict.fromkeys(f.label.partition(":")[0] for f in functions))
    return re.sub(r"[^\w.-]", "_", stem) if len(stem) <= 80 else "activations"
