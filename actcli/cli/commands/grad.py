from typing import Annotated

from typer import Option

from actcli.cli.options import Dtype, Function, Reading, Values, Writing
from actcli.common import UserError
from actcli.functions.lookup import resolve
from actcli.functions.piecewise import Side
from actcli.numerics.number_types import NumberType
from actcli.reports.values import Quantity, report


def command(
    name: Function,
    values: Values = None,
    *,
    order: Annotated[
        int, Option(metavar="N", min=1, max=2, help="The first or the second derivative.")
    ] = 1,
    side: Annotated[Side | None, Option(help="Take the limit from one side.")] = None,
    wrt: Annotated[
        str | None,
        Option(metavar="PARAM", help="Differentiate by a learned parameter instead of x."),
    ] = None,
    dtype: Dtype = None,
    writing: Writing,
    reading: Reading,
) -> None:
    """Compute the derivative.

    \b
    Examples:
      actcli grad sigmoid -2 0 2
      actcli grad tanh 0.5 --order 2
      actcli grad relu 0 --side right
      actcli grad prelu -3 --wrt alpha

    At a kink there is no derivative. grad gives PyTorch's conventional value there, or JAX's for
    a name that starts with jax.
    """
    function = resolve(name)
    quantity = Quantity(function.label, function.f, order, side)
    if wrt is not None:
        if side:
            raise UserError("--side is a limit in x, so it does not go with --wrt.")
        power = "2" if order == 2 else ""
        heading = f"d{power}({function.label})/d({wrt.lower()}){power}"
        quantity = Quantity(function.label, function.with_respect_to(wrt), order, heading=heading)
    with writing.open() as output, reading.open(values, output) as numbers:
        output.write(report([quantity], numbers, NumberType(dtype), bare=True))
