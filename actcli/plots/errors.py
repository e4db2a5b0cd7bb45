"""The chart of a kernel's errors."""

from __future__ import annotations

import numpy as np

from actcli.analysis.verdict import KernelCheck
from actcli.plots.chart import Chart, Panel, Series


def errors_chart(check: KernelCheck, title: str) -> Chart:
    assert check.profile
    x, ulps = check.profile.points()
    errors = Panel([Series(title, 0, x, ulps, style="points")], "error (ulp)", "symlog")
    return Chart(
        [[errors]], title, x_scale="symlog" if np.abs(x).max(initial=0) > 1000 else "linear"
    )
