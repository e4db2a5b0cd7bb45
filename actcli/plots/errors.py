"""The chart of a kernel's errors."""

from __future__ import annotations

import numpy as np

from actcli.analysis.verdict import KernelCheck
from actcli.plots.chart import Chart, Panel, Series


def errors_chart(check: KernelCheck, title: str) -> Chart:
    assert check.profile
    x, ulps = check.profile.points()
    points = Series(title, 0, x, ulps, style="points")
    errors = Panel([points], "error (ulp)", "linear" if (ulps <= 10).all() else "symlog")
    return Chart(
        [[errors]], title, x_scale="symlog" if np.abs(x).max(initial=0) > 1000 else "linear"
    )
