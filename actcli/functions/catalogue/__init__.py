"""The named functions, a family in each file."""

from actcli.functions.activation import Definition
from actcli.functions.catalogue import (
    clipping,
    exponentials,
    formulas,
    rectifiers,
    self_gating,
    sigmoidal,
    softened,
)

CLASSIC = ("linear", "sigmoid", "tanh", "relu", "leaky_relu", "prelu", "rrelu", "elu")

_DECLARED = {
    entry.name: entry
    for family in (rectifiers, exponentials, self_gating, softened, sigmoidal, clipping, formulas)
    for entry in vars(family).values()
    if isinstance(entry, Definition)
}
CATALOGUE = {name: _DECLARED[name] for name in (*CLASSIC, *_DECLARED)}
NAMES = {name: entry for entry in CATALOGUE.values() for name in (entry.name, *entry.aliases)}
