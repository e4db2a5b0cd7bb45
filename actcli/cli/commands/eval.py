from actcli.analysis.precision import Precision
from actcli.cli.options import Dtype, Function, Reading, Values, Writing
from actcli.cli.quantities import Quantity, report
from actcli.functions.registry import resolve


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
        output.write(report([quantity], numbers, Precision(dtype), bare=True))
