"""The report of stats: one row for a real layer."""

from __future__ import annotations

import math

from actcli.analysis.layer import Layer
from actcli.common import counted
from actcli.reports.report import Report, as_list, from_rows


def stats_report(label: str, layer: Layer, is_flat: bool) -> Report:
    row = {
        "function": label,
        "count": layer.count,
        "units": layer.units,
        "mean": layer.mean + 0.0,
        "rms": math.nan if layer.undefined else layer.rms,
        "saturated": layer.saturated,
        "dead": layer.dead,
        "mean_slope": layer.mean_slope + 0.0,
        "never_positive": layer.never_positive,
    }
    notes = []
    if layer.left_out:
        notes.append(f"{counted(layer.left_out, 'NaN or infinite input')} left out.")
    if layer.undefined:
        notes.append(f"{label} has no value at {counted(layer.undefined, 'input')}.")
    if is_flat:
        notes.append("The input is flat, so it counts as one unit. Units lie on the last axis.")
    return Report(lambda: from_rows([row]), screen=lambda: as_list(row), notes=notes)
