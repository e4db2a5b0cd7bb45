import math
from typing import Annotated

import numpy as np
import typer

from actcli.analysis.kernel import KernelCheck
from actcli.analysis.precision import Precision
from actcli.cli.options import Dtype, Function, Order, PlotFile, Reading, Writing
from actcli.cli.pictures import optional_picture
from actcli.common import UserError
from actcli.functions.registry import resolve
from actcli.render.chart import Chart, Panel, Series
from actcli.render.report import Report, Screen, Table, as_list, as_screen, from_rows
from actcli.render.spelling import readable


def command(
    name: Function,
    *,
    dtype: Dtype = None,
    order: Order = 0,
    max_ulp: Annotated[
        float | None, typer.Option(metavar="N", help="Exit with 1 if an error exceeds N ulp.")
    ] = None,
    plot: PlotFile = None,
    writing: Writing,
    reading: Reading,
) -> None:
    """Measure a kernel's error, from pairs of x and its output.

    \b
    Examples:
      actcli check gelu -i pairs.npy
      actcli check softplus -i pairs.csv --dtype float32 --max-ulp 4
      actcli check tanh -i slopes.npy --order 1 --plot errors.png

    Errors are in ulp of the type, from the true value: a correctly rounded kernel stays within
    0.5. A wrong NaN always fails; a wrong infinity fails every --max-ulp.
    """
    if max_ulp is not None and not 0 <= max_ulp < math.inf:
        raise UserError(f"--max-ulp must be finite and 0 or more, not {max_ulp}.")
    function = resolve(name)
    label = function.label + "'" * order
    with (
        writing.open() as output,
        optional_picture(plot) as save,
        reading.open(None, output) as numbers,
    ):
        pairs = numbers.as_pairs()
        if not (dtype or numbers.dtype):
            raise UserError("an ulp depends on the kernel's type. Name it, as in --dtype float32.")
        precision = Precision(dtype or numbers.dtype)
        check = KernelCheck(function.f, order, precision, keep_profile=plot is not None)
        for block in pairs.rows():
            check.add(block)
        if not check.judged:
            raise UserError("no row has a number as its x, so nothing was checked.")

        figures = [
            "count",
            "max_ulp",
            "worst_x",
            "mean_ulp",
            "max_abs",
            "max_rel",
            "wrong_nan",
            "wrong_inf",
        ]
        row = {"function": label, "dtype": precision.name}
        row |= {figure: getattr(check, figure) for figure in figures}
        failure = _failure(check, max_ulp)
        notes = [*_caveats(check), *failure]
        notes += save(lambda: _chart(check, f"Error of {label} in {precision.name}"))
        output.write(Report(lambda: from_rows([row]), None, lambda: _screens(check, row), notes))
    if failure:
        raise typer.Exit(1)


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


def _failure(check: KernelCheck, max_ulp: float | None) -> list[str]:
    if check.wrong_nan or (check.wrong_inf and max_ulp is not None):
        return [f"Failed: wrong NaNs: {check.wrong_nan:,}, wrong infinities: {check.wrong_inf:,}."]
    if max_ulp is not None and check.max_ulp > max_ulp:
        return [f"Failed: {readable(check.max_ulp)} ulp is more than {max_ulp:g}."]
    return []


def _screens(check: KernelCheck, row: dict[str, str]) -> list[Screen]:
    rows = np.vstack([check.first_wrong, check.worst])
    worst = Table(["x", "output", "true value", "ulp"], [[rows[:, :3], rows[:, 3].round(2)]])
    digits = {"float64": 17, "float32": 9}.get(check.precision.name)
    return [as_list(row), as_screen(worst, "Worst rows")._replace(digits=digits)]


def _chart(check: KernelCheck, title: str) -> Chart:
    x, ulps = check.profile()
    errors = Panel([Series(title, 0, x, ulps, style="points")], "error (ulp)", "symlog")
    return Chart(
        [[errors]], title, x_scale="symlog" if np.abs(x).max(initial=0) > 1000 else "linear"
    )
