from typing import Annotated

from typer import Option

from actcli.cli.options import PlotFile, Reading, Rounding, Values, Writing
from actcli.cli.picture_option import optional_picture
from actcli.common import UserError
from actcli.functions.softmax import Sampler
from actcli.plots.bars import bars_chart
from actcli.reports.softmax import Distributions


def command(
    values: Values = None,
    *,
    log: Annotated[bool, Option("--log", help="Give log-probabilities.")] = False,
    temperature: Annotated[
        float, Option("--temperature", "-T", metavar="T", help="Divide the logits by T.")
    ] = 1.0,
    top_k: Annotated[int | None, Option(metavar="K", help="Keep the K most probable.")] = None,
    top_p: Annotated[
        float | None, Option(metavar="P", help="Keep the fewest classes whose mass reaches P.")
    ] = None,
    min_p: Annotated[
        float | None, Option(metavar="P", help="Keep those with at least P times the largest.")
    ] = None,
    labels: Annotated[str | None, Option(metavar="A,B,C", help="Names of the classes.")] = None,
    jacobian: Annotated[
        bool, Option("--jacobian", help="Give the matrix of derivatives by the logits.")
    ] = False,
    target: Annotated[
        str | None,
        Option(
            metavar="CLASS",
            help="Give the cross-entropy loss and its gradient for this "
            "label, or without labels, this index from 0.",
        ),
    ] = None,
    plot: PlotFile = None,
    rounding: Rounding,
    writing: Writing,
    reading: Reading,
) -> None:
    """Turn logits into probabilities.

    \b
    Examples:
      actcli softmax 1.2 -0.5 2.3 0.2
      actcli softmax 2 1 0 --labels cat,dog,fox --target dog
      actcli softmax 3 2 1 --temperature 0.7 --top-p 0.9
      actcli softmax -i logits.csv -o probabilities.csv

    The order is temperature, top-k, top-p, min-p, renormalising after each. Equal logits stay or
    go together. Arguments or one column are one vector; in a matrix each row is one.
    """
    if jacobian and target is not None:
        raise UserError("--jacobian and --target give different tables. Ask for one.")
    sampler = Sampler(temperature, top_k, top_p, min_p).checked()
    with (
        writing.open() as output,
        optional_picture(plot) as save,
        reading.open(values, output, rounding.dtype) as numbers,
    ):
        names = None if labels is None else _split(labels)
        distributions = Distributions(numbers, names, sampler, log, rounding.precision)
        if target is not None:
            report = distributions.loss(target)
        else:
            report = distributions.jacobian() if jacobian else distributions.probabilities()
        output.write(report._replace(notes=save(lambda: bars_chart(distributions))))


def _split(labels: str) -> list[str]:
    """At commas, except within double quotes."""
    import csv

    try:
        cells = next(csv.reader([labels], skipinitialspace=True, strict=True), [])
    except csv.Error:  # the quotes are part of the labels
        cells = labels.split(",")
    return [cell.strip() for cell in cells]
