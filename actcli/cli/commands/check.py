from typing import Annotated

import typer

from actcli.analysis.verdict import KernelCheck
from actcli.cli.options import Dtype, Function, Order, PlotFile, Reading, Writing
from actcli.cli.picture_option import optional_picture
from actcli.common import UserError
from actcli.functions.lookup import resolve
from actcli.numerics.number_types import number_type
from actcli.plots.errors import errors_chart
from actcli.reports.verdict import verdict_report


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
        precision = number_type(dtype or numbers.dtype)
        check = KernelCheck(function.f, order, precision, max_ulp, keep_profile=plot is not None)
        for block in pairs.rows():
            check.add(block)
        report = verdict_report(label, check)
        saved = save(lambda: errors_chart(check, f"Error of {label} in {precision.name}"))
        output.write(report.noting(saved))
    if not check.passed:
        raise typer.Exit(1)
