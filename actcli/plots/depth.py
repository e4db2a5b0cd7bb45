"""The chart of a signal and its gradient, layer by layer."""

from __future__ import annotations

import math

import numpy as np

from actcli.analysis.depth import Trial
from actcli.plots.chart import Chart, Panel, Series


def depth_chart(trials: dict[str, Trial]) -> Chart:
    def panel(column: str, label: str) -> Panel:
        curves = [
            Series(
                f"{name} ({trial.network.initialisation})",
                colour,
                np.arange(1.0, len(trial.rows) + 1),
                np.array([row[column] or math.nan for row in trial.rows]),  # 0 has no logarithm
                style="steps" if len(trial.rows) <= 50 else "line",
            )
            for colour, (name, trial) in enumerate(trials.items())
        ]
        return Panel(curves, label, "log")

    panels = [panel("rms", "activation (rms)"), panel("grad_rms", "gradient (rms)")]
    return Chart([panels], next(iter(trials.values())).network.description, "layer", "count")
