"""The report of identify."""

from __future__ import annotations

from collections.abc import Sequence

from actcli.analysis.identification import Fit, separating_points
from actcli.reports.report import Report, as_screen, from_rows
from actcli.spelling import readable

_RUNNERS_UP = 4


def identification_report(fits: Sequence[Fit]) -> Report:
    rows = [
        {
            "function": fit.candidate.function.spelling,
            "max_abs": fit.max_abs,
            "fits": "yes" if fit.fits else "no",
            "names": " ".join(fit.candidate.names),
        }
        for fit in fits
    ]
    shown = sum(fit.fits for fit in fits) + _RUNNERS_UP
    footer = [f"The best {shown} of {len(rows)}; -f plain lists all."] * (shown < len(rows))
    return Report(
        lambda: from_rows(rows),
        screen=lambda: as_screen(from_rows(rows[:shown]), footer=footer),
        notes=[_verdict(fits)],
    )


def _verdict(fits: Sequence[Fit]) -> str:
    fitting = [fit.candidate.function for fit in fits if fit.fits]
    if not fitting:
        nearest = fits[0].candidate.function.spelling
        return f"Nothing fits. The nearest, {nearest}, is off by {readable(fits[0].max_abs)}."
    if len(fitting) == 1:
        return f"The data fits {fitting[0].spelling}."
    first, *more = (f"x = {x:g}" for x in separating_points(fitting))
    return (
        f"Several fit equally well: {', '.join(function.spelling for function in fitting)}. "
        + (f"Outputs at {' and '.join([first, *more])}" if more else f"An output at {first}")
        + " would separate them."
    )
