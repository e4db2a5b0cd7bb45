"""The report of check."""

from __future__ import annotations

import numpy as np

from actcli.analysis.verdict import KernelCheck
from actcli.reports.report import Report, Screen, Table, as_list, as_screen, from_rows
from actcli.spelling import readable


def verdict_report(label: str, check: KernelCheck) -> Report:
    row = {"function": label, **check.verdict()._asdict()}
    del row["passed"]
    notes = [*_caveats(check), *_failure(check)]
    return Report(lambda: from_rows([row]), None, lambda: _screens(check, row), notes)


def _caveats(check: KernelCheck) -> list[str]:
    notes = []
    if not check.precision.is_narrow:
        notes.append(
            f"In float64 the reference has its own error of up to {8 if check.order else 4} ulp."
        )
    if len(check.first_wrong):
        x, output, true, _ = map(readable, check.first_wrong[0])
        notes.append(
            f"At x = {x} the kernel gives {output} where {true} is due. Such rows are "
            "counted, and left out of the error sizes."
        )
    return notes


def _failure(check: KernelCheck) -> list[str]:
    max_ulp = check.allowed_ulp
    if check.passed:
        return []
    if check.wrong_nan or check.wrong_inf:
        return [f"Failed: wrong NaNs: {check.wrong_nan:,}, wrong infinities: {check.wrong_inf:,}."]
    return [f"Failed: {readable(check.max_ulp)} ulp is more than {max_ulp:g}."]


def _screens(check: KernelCheck, row: dict[str, str]) -> list[Screen]:
    rows = np.vstack([check.first_wrong, check.worst])
    worst = Table(["x", "output", "true value", "ulp"], [[rows[:, :3], rows[:, 3].round(2)]])
    digits = {"float64": 17, "float32": 9}.get(check.precision.name)
    return [as_list(row), as_screen(worst, "Worst rows")._replace(digits=digits)]
