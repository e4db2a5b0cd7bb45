from actcli.cli.options import Dtype, Function, Reading, Values, Writing
from actcli.functions.lookup import resolve
from actcli.numerics.number_types import NumberType
from actcli.reports.values import Quantity, report


def command(
    name: Function,
    values: Values = None,
    *,
    dtype: Dtype = None,
    writing: Writing,
    reading: Reading,
) -> None:
    """Compute f(x).

    \b
    Examples:
      actcli eval relu -1 0 2
      actcli eval leaky_relu:alpha=0.2 "[1.2, -0.5]"
      actcli eval sigmoid 1 --dtype bfloat16
      actcli eval gelu -i inputs.npy -o outputs.npy
      y=$(actcli eval sigmoid 2)
    """
    function = resolve(name)
    with writing.open() as output, reading.open(values, output) as numbers:
        quantity = Quantity(function.label, function.f)
        output.write(report([quantity], numbers, NumberType(dtype), bare=True))
