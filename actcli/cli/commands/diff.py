import math
from typing import Annotated

import typer

from actcli.analysis.difference import Difference, Gap
from actcli.analysis.sampling import jumps, with_gaps
from actcli.cli.options import Function, Order, PlotFile, Start, Stop, Writing
from actcli.cli.pictures import optional_picture
from actcli.common import UserError
from actcli.functions.activation import Activation
from actcli.functions.registry import resolve
from actcli.inputs.ranges import span
from actcli.render.chart import Chart, Panel, Series, Tangent, check_drawable
from actcli.render.report import Report, as_list, from_rows
from actcli.render.spelling import readable

_REACH = 10


def command(
    first: Function,
    second: Function,
    *,
    start: Start = None,
    stop: Stop = None,
    order: Order = 0,
    tolerance: Annotated[
        float | None, typer.Option(metavar="T", help="Exit with 1 if they differ by more than T.")
    ] = None,
    plot: PlotFile = None,
    writing: Writing,
) -> None:
    """Measure how far two functions are apart.

    \b
    Examples:
      actcli diff gelu gelu_tanh
      actcli diff torch.hardsigmoid onnx.HardSigmoid --plot gap.png
      actcli diff silu hard_swish --order 1 --from -3 --to 3
      actcli diff hf.gelu_new jax.gelu --tolerance 1e-12

    The range is -10 to 10, widened to every kink and to the largest gap. Where you set no end,
    --tolerance also holds for the tail beyond it.
    """
    if tolerance is not None and not 0 <= tolerance < math.inf:
        raise UserError(f"--tolerance must be finite and 0 or more, not {tolerance}.")
    a, b = resolve(first), resolve(second)
    difference = Difference(a.f, b.f, order)
    show = [joint.x for joint in (*a.f.joints, *b.f.joints)]
    open_sides = [side for side, end in ((-1, start), (1, stop)) if end is None]
    low, high = span(start, stop, show, _REACH)
    inside = difference.largest(low, high)
    tails = [difference.largest_beyond(low if side < 0 else high, side) for side in open_sides]
    if peaks := [2 * t.x for t in tails if t.size > inside.size and math.isfinite(t.x)]:
        low, high = span(start, stop, [*show, *peaks], _REACH)
        inside = difference.largest(low, high)
    beyond = [tail for tail in tails if tail.size > inside.size * (1 + 1e-6)]

    row = {"a": a.label, "b": b.label, "order": order, "from": low, "to": high}
    row |= {"max_abs": inside.size, "worst_x": inside.x, "rms": difference.rms(low, high)}
    notes = [_tail_note(tail) for tail in beyond]
    largest = max(gap.size for gap in (inside, *beyond))
    failed = tolerance is not None and not largest <= tolerance
    if failed:
        notes.append(f"Failed: they differ by more than the tolerance of {tolerance:g}.")
    with writing.open() as output, optional_picture(plot) as save:
        notes += save(lambda: _chart(a, b, difference, low, high, inside))
        output.write(Report(lambda: from_rows([row]), screen=lambda: as_list(row), notes=notes))
    if failed:
        raise typer.Exit(1)


def _tail_note(tail: Gap) -> str:
    extent = "without bound" if math.isinf(tail.size) else f"to {readable(tail.size)}"
    return f"Beyond this range, toward {tail.x:+}, the difference grows {extent}."


def _chart(
    a: Activation, b: Activation, difference: Difference, low: float, high: float, worst: Gap
) -> Chart:
    check_drawable(low, high)
    x, order = difference.points(low, high), difference.order
    primes = "'" * order
    both = [
        Series(f.full_label, colour, x, with_gaps(x, f.f(x, order), jumps(f.f, order)))
        for colour, f in enumerate((a, b))
    ]
    y = difference(x)
    peak = Tangent(worst.x, difference.at(worst.x), [])
    torn = [*jumps(a.f, order), *jumps(b.f, order)]
    gap = Series("difference", 2, x, with_gaps(x, y, torn), tangents=[peak])
    panels = [Panel(both, f"f{primes}(x)"), Panel([gap], "difference")]
    return Chart([panels], f"{a.label}{primes} − {b.label}{primes}")
