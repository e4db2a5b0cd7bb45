from itertools import chain
from typing import Annotated

from typer import Option

from actcli.analysis.depth import Initialisation, Network, Trial, usual_initialisation
from actcli.cli.options import Functions, Writing
from actcli.cli.picture_option import Picture
from actcli.functions.lookup import resolve_all
from actcli.plots.depth import depth_chart
from actcli.reports.depth import depth_report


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
    picture: Picture,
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
            Network(layers, width, seed, bias, init or usual_initialisation(f)),
        )
        for f in resolve_all(names)
    }
    next(iter(trials.values())).network.check(runs=len(trials))
    with writing.open() as output, picture.open() as save:
        steps = chain.from_iterable(trial.steps() for trial in trials.values())
        for _ in output.track(steps, 2 * layers * len(trials)):
            pass
        output.write(depth_report(trials).noting(save(lambda: depth_chart(trials))))
