"""The chart of two functions above their difference."""

from __future__ import annotations

from actcli.analysis.difference import Comparison
from actcli.analysis.points import jumps, with_gaps
from actcli.functions.activation import Activation
from actcli.plots.chart import Chart, Panel, Series, Tangent, check_drawable


def difference_chart(a: Activation, b: Activation, found: Comparison) -> Chart:
    difference, low, high, worst = found.difference, found.low, found.high, found.inside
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
