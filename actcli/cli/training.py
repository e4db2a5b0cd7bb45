"""--training: RReLU as leaky ReLU with a slope drawn for each value."""

from itertools import count
from typing import Annotated, NamedTuple

import numpy as np
from typer import Option

from actcli.common import BLOCK_VALUES, UserError
from actcli.functions.activation import Activation
from actcli.functions.lookup import resolve
from actcli.readers.aligned import EndlessFeed, Feed


class Training(NamedTuple):
    training: Annotated[
        bool, Option("--training", help="For rrelu: draw a slope for each value, as in training.")
    ] = False
    seed: Annotated[
        int | None, Option("--seed", metavar="N", min=0, help="Seed of those slopes. Default: 0.")
    ] = None

    def applied(self, function: Activation, has_with: bool) -> tuple[Activation, dict[str, Feed]]:
        if not self.training:
            if self.seed is not None:
                raise UserError("--seed fixes the slopes of --training, so it needs that too.")
            return function, {}
        if not function.definition or function.definition.name != "rrelu" or has_with:
            raise UserError("--training is for rrelu, without --with: nothing else is random.")
        lower, upper = map(float, function.f.parameters.values())
        rng = np.random.default_rng(self.seed or 0)
        slopes = EndlessFeed((rng.uniform(lower, upper, BLOCK_VALUES) for _ in count()), "", "")
        note = f"is in its training form: each alpha is drawn from {lower:g} to {upper:g}."
        leaky = resolve("leaky_relu" + "'" * function.f.primes)
        return leaky._replace(label=function.label, form=note), {"alpha": slopes}
