"""The report of diff."""

from __future__ import annotations

import math

from actcli.analysis.difference import Comparison, Gap
from actcli.functions.activation import Activation
from actcli.reports.report import Report, as_list, from_rows
from actcli.spelling import readable


def difference_report(a: Activation, b: Activation, found: Comparison) -> Report:
    row = {"a": a.label, "b": b.label, "order": found.difference.order}
    row |= {"from": found.low, "to": found.high, "max_abs": found.inside.size}
    row |= {"worst_x": found.inside.x, "rms": found.difference.rms(found.low, found.high)}
    notes = [_tail_note(tail) for tail in found.beyond]
    if not found.passed:
        notes.append(f"Failed: they differ by more than {found.tolerance}.")
    return Report(lambda: from_rows([row]), screen=lambda: as_list(row), notes=notes)


def _tail_note(tail: Gap) -> str:
    extent = "without bound" if math.isinf(tail.size) else f"to {readable(tail.size)}"
    return f"Beyond this range, toward {tail.x:+}, the difference grows {extent}."
