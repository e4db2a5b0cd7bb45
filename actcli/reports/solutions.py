"""The report of solve."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from actcli.analysis.properties import Interval, bounds
from actcli.analysis.solutions import Solver
from actcli.reports.report import Report, Screen, Table, as_screen, from_rows
from actcli.spelling import readable


def solutions_report(
    label: str, solver: Solver, found: Sequence[tuple[Fraction, list[Interval]]]
) -> Report:
    pairs = [(float(y), each) for y, intervals in found for each in intervals]
    rows = np.array([(y, each.low, each.high) for y, each in pairs]).reshape(-1, 3)

    def screen() -> Screen | list[Screen]:
        texts = [{label: repr(y).removesuffix(".0"), "x": _text(each)} for y, each in pairs]
        return as_screen(from_rows(texts)) if texts else []

    notes = []
    if missed := [readable(float(y)) for y, intervals in found if not intervals]:
        values = bounds(solver.outline)
        there = " there" if np.isfinite([solver.outline.low, solver.outline.high]).any() else ""
        is_inside = values and any(values.low < y < values.high for y, each in found if not each)
        gaps = ", but it skips that value or takes it only beyond float64" if is_inside else ""
        notes.append(
            f"No x gives {', '.join(missed)}. "
            f"The range of {label}{there} is {values.text() if values else 'unknown'}{gaps}."
        )
    lines = [np.unique([each.low, each.high]) for _, each in pairs]
    return Report(
        lambda: Table(["y", "x", "to"], [[rows]]), screen=screen, notes=notes, lines=lines
    )


def _text(solution: Interval) -> str:
    low, high = (repr(end).removesuffix(".0") for end in (solution.low, solution.high))
    if low == high:
        return low
    return f"{'[' if solution.has_low else '('}{low}, {high}{']' if solution.has_high else ')'}"
