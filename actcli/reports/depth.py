"""The report of depth: a row for each function and layer."""

from __future__ import annotations

import math
from collections.abc import Sequence

from actcli.analysis.depth import Trial
from actcli.reports.report import Report, as_screen, from_rows


def depth_report(trials: dict[str, Trial]) -> Report:
    rows = [{"function": name, **row} for name, trial in trials.items() for row in trial.rows]
    setting = next(iter(trials.values())).network.description
    inits = ", ".join(f"{name}: {t.network.initialisation}" for name, t in trials.items())
    return Report(
        lambda: from_rows(rows),
        screen=lambda: as_screen(from_rows(rows), setting, [inits]),
        notes=_explosions(trials),
    )


def _explosions(trials: dict[str, Trial]) -> Sequence[str]:
    return [
        f"{name} exploded: it overflows float64 in layer {overflowed[0]}."
        for name, trial in trials.items()
        if (overflowed := [row["layer"] for row in trial.rows if math.isinf(row["rms"])])
    ]
