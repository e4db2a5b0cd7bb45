from actcli.analysis.identification import rank
from actcli.cli.options import Dtype, Reading, Writing
from actcli.numerics.number_types import number_type
from actcli.reports.identification import identification_report


def command(*, dtype: Dtype = None, writing: Writing, reading: Reading) -> None:
    """Find which function produced pairs of x and output.

    \b
    Examples:
      actcli identify -i pairs.csv
      actcli identify -i pairs.npy -f json

    Inputs from -6 to 8 tell all of them apart. The precision of the data is read from its digits,
    unless --dtype names it.
    """
    with writing.open() as output, reading.open(None, output) as numbers:
        fits = rank(numbers.as_pairs().gathered(), number_type(dtype) if dtype else None)
        output.write(identification_report(fits))
