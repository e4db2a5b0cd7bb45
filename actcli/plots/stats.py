"""The chart of a function, over the histogram of the inputs that it really gets."""

from __future__ import annotations

from actcli.analysis.histogram import Histogram
from actcli.functions.activation import Activation
from actcli.plots.chart import Chart, Panel, Series
from actcli.plots.curves import View, curves_chart


def stats_chart(function: Activation, inputs: Histogram) -> Chart:
    edges, shares = inputs.bars()
    # Functions bend around 0, so the picture shows that stretch wherever the inputs lie.
    low, high = min(float(edges[0]), -1), max(float(edges[-1]), 1)
    chart = curves_chart([function], View(low, high))
    bars = Series("inputs", 1, edges, shares, style="histogram")
    panels = [*chart.cells[0], Panel([bars], "share of inputs", "log")]
    return chart._replace(cells=[panels], x_label="x (pre-activation)")
