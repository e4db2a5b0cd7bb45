import math
from collections.abc import Sequence
from itertools import chain
from typing import Annotated

import numpy as np
from typer import Option

from actcli.analysis.depth import Initialisation, Network, Trial
from actcli.cli.options import Functions, PlotFile, Writing
from actcli.cli.pictures import optional_picture
from actcli.functions.registry import resolve_all
from actcli.render.chart import Chart, Panel, Series
from actcli.render.report import Report, as_screen, from_rows


def command(
    names: Functions = None,
    *,
    layers: Annotated[int, Option(metavar="N", min=1, help="Number of layers.")] = 10,
    width: Annotated[int, Option(metavar="N", min=1, help="Units in each layer.")] = 256,
    init: Annotated[
        Initialisation | None,
        Option(
            metavar="NAME",
            case_sensitive=False,
            help="xavier-normal, xavier-uniform, he-normal, he-uniform or lecun-normal. "
            "Default: the function's usual one.",
        ),
    ] = None,
    bias: Annotated[float, Option(metavar="B", help="The bias of every unit.")] = 0.0,
    seed: Annotated[int, Option(metavar="N", min=0, help="Seed of inputs and weights.")] = 0,
    plot: PlotFile = None,
    writing: Writing,
) -> None:
    """Follow a signal and its gradient through a deep network.

    \b
    Examples:
      actcli depth sigmoid tanh relu --plot depth.png
      actcli depth relu --init xavier-normal --layers 30
      actcli depth relu --bias -1

    mean and rms describe a layer's activations, grad_rms the gradient at its weighted sums.
    saturated is the share of activations on a plateau; dead is the share of units that pass no
    gradient for any of the 256 inputs.
    """
    trials = {
        f.label: Trial(
            f.f,
            Network(layers, width, seed, bias, init or f"{f.definition.initialisation}-normal"),
        )
        for f in resolve_all(names)
    }
    next(iter(trials.values())).network.check(runs=len(trials))
    with writing.open() as output, optional_picture(plot) as save:
        steps = chain.from_iterable(trial.steps() for trial in trials.values())
        for _ in output.track(steps, 2 * layers * len(trials)):
            pass
        rows = [{"function": name, **row} for name, trial in trials.items() for row in trial.rows]
        setting = f"{layers} layers of {width} units" + (f", bias {bias:g}" if bias else "")
        inits = ", ".join(f"{name}: {t.network.initialisation}" for name, t in trials.items())
        output.write(
            Report(
                lambda: from_rows(rows),
                screen=lambda: as_screen(from_rows(rows), setting, [inits]),
                notes=[*_explosions(trials), *save(lambda: _chart(trials, setting))],
            )
        )


def _explosions(trials: dict[str, Trial]) -> Sequence[str]:
    return [
        f"{name} exploded: it overflows float64 in layer {overflowed[0]}."
        for name, trial in trials.items()
        if (overflowed := [row["layer"] for row in trial.rows if math.isinf(row["rms"])])
    ]


def _chart(trials: dict[str, Trial], title: str) -> Chart:
    def panel(column: str, label: str) -> Panel:
        curves = [
            Series(
                f"{name} ({trial.network.initialisation})",
                colour,
                np.arange(1.0, len(trial.rows) + 1),
                np.array([row[column] or math.nan for row in trial.rows]),  # 0 has no logarithm
                style="steps" if len(trial.rows) <= 50 else "line",
            )
            for colour, (name, trial) in enumerate(trials.items())
        ]
        return Panel(curves, label, "log")

    panels = [panel("rms", "activation (rms)"), panel("grad_rms", "gradient (rms)")]
    return Chart([panels], title, "layer", "count")
