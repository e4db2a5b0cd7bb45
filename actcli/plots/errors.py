"""The chart of a kernel's errors."""

from __future__ import annotations

import numpy as np

from actcli.analysis.verdict import KernelCheck
from actcli.plots.chart import Chart, Panel, Series


def errors_chart(check: KernelCheck, title: str) -> Chart:
    points = {name: profile.points() for name, profile in check.profiles.items()}
    series = [
        Series(name, colour, x, ulps, style="points")
        for colour, (name, (x, ulps)) in enumerate(points.items())
        if x.size or not colour
    ]
    x, ulps = map(np.concatenate, zip(*points.values(), strict=True))
    errors = Panel(series, "error (ulp)", "linear" if (ulps <= 10).all() else "symlog")
    return Chart(
        [[errors]], title, x_scale="symlog" if np.abs(x).max(initial=0) > 1000 else "linear"
    )
