from collections.abc import Sequence

from actcli.analysis.identification import Fit, rank, separating_points
from actcli.analysis.precision import Precision
from actcli.cli.options import Dtype, Reading, Writing
from actcli.render.report import Report, as_screen, from_rows
from actcli.render.spelling import readable

_RUNNERS_UP = 4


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
        fits = rank(numbers.as_pairs().gathered(), Precision(dtype) if dtype else None)
        rows = [
            {
                "function": fit.candidate.function.spelling,
                "max_abs": fit.max_abs,
                "fits": "yes" if fit.fits else "no",
                "names": " ".join(fit.candidate.names),
            }
            for fit in fits
        ]
        shown = sum(fit.fits for fit in fits) + _RUNNERS_UP
        footer = [f"The best {shown} of {len(rows)}; -f plain lists all."] * (shown < len(rows))
        output.write(
            Report(
                lambda: from_rows(rows),
                screen=lambda: as_screen(from_rows(rows[:shown]), footer=footer),
                notes=[_verdict(fits)],
            )
        )


def _verdict(fits: Sequence[Fit]) -> str:
    fitting = [fit.candidate.function for fit in fits if fit.fits]
    if not fitting:
        nearest = fits[0].candidate.function.spelling
        return f"Nothing fits. The nearest, {nearest}, is off by {readable(fits[0].max_abs)}."
    if len(fitting) == 1:
        return f"The data fits {fitting[0].spelling}."
    first, *more = (f"x = {x:g}" for x in separating_points(fitting))
    return (
        f"Several fit equally well: {', '.join(function.spelling for function in fitting)}. "
        + (f"Outputs at {' and '.join([first, *more])}" if more else f"An output at {first}")
        + " would separate them."
    )
