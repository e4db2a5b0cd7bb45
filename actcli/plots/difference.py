"""The chart of two functions above their difference."""

from __future__ import annotations

from actcli.analysis.difference import Comparison
from actcli.analysis.outline import Outline
from actcli.analysis.points import with_gaps
from actcli.functions.activation import Activation
from actcli.plots.chart import Chart, Dot, Panel, Series, check_drawable
from actcli.spelling import readable


def difference_chart(a: Activation, b: Activation, found: Comparison) -> Chart:
    difference, low, high, worst = found.difference, found.low, found.high, found.inside
    check_drawable(low, high)
    x, order = difference.points(low, high), difference.order
    primes = "\N{PRIME}" * order
    tears = [Outline(f.f, low, high).tears(order) for f in (a, b)]
    both = [
        Series(f"{'AB'[n]}: {f.display_name}", n, x, with_gaps(x, f.f.tolerant(x, order), tears[n]))
        for n, f in enumerate((a, b))
    ]
    y = difference(x)
    peak = Dot(worst.x, difference.at(worst.x), filled=True)
    torn = [*tears[0], *tears[1]]
    gap = Series("difference", 2, x, with_gaps(x, y, torn), dots=[peak])
    panels = [Panel(both, f"f{primes}(x)"), Panel([gap], f"A{primes} − B{primes}")]
    title = f"Largest difference: {readable(peak.y, 3)} at x = {readable(peak.x, 4)}"
    return Chart([panels], title.replace(" -", " \N{MINUS SIGN}") if peak.y else "No difference")
