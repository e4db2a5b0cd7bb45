"""A signal sent forward through a random dense network, and a gradient sent back."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from actcli.analysis.layer import Layer, rms
from actcli.analysis.properties import limits
from actcli.common import ArgumentError, Array, UserError
from actcli.functions.activation import Activation
from actcli.functions.curve import Curve

Initialisation: TypeAlias = Literal[
    "xavier-normal", "xavier-uniform", "he-normal", "he-uniform", "lecun-normal"
]

BATCH = 256
MAX_LAYERS, MAX_WIDTH, MAX_UNITS, MAX_WEIGHTS = 2000, 4096, 300_000, 500_000_000
# Weight variance times width. Xavier's 2 / (fan_in + fan_out) equals LeCun's in a square layer.
_GAINS = {"xavier": 1, "he": 2, "lecun": 1}


class Network(NamedTuple):
    layers: int
    width: int
    seed: int
    bias: float
    initialisation: str

    @property
    def description(self) -> str:
        size = f"{self.layers} layers of {self.width} units"
        return size + (f", bias {self.bias:g}" if self.bias else "")

    def check(self, runs: int) -> None:
        units = self.layers * self.width
        for count, limit, what in (
            (self.layers, MAX_LAYERS, "layers"),
            (self.width, MAX_WIDTH, "units in a layer"),
            (units, MAX_UNITS, "units (layers x width)"),
            (units * self.width * runs, MAX_WEIGHTS, "weights (functions x layers x width^2)"),
        ):
            if count > limit:
                raise UserError(f"{count:,} {what} is past the limit of {limit:,}.")
        if not math.isfinite(self.bias):
            raise ArgumentError("bias", f"must be finite, not {self.bias}.")

    def batch(self, purpose: Literal["input", "gradient"]) -> Array:
        rng = np.random.default_rng([self.seed, 0, purpose == "gradient"])
        return rng.standard_normal((BATCH, self.width))

    def weights(self, layer: int) -> Array:
        """Drawn again whenever they are needed, so that memory holds one layer."""
        rng = np.random.default_rng([self.seed, layer + 1])
        family, _, form = self.initialisation.partition("-")
        deviation, shape = math.sqrt(_GAINS[family] / self.width), (self.width, self.width)
        if form == "uniform":
            return rng.uniform(-math.sqrt(3) * deviation, math.sqrt(3) * deviation, shape)
        return rng.standard_normal(shape) * deviation


def usual_initialisation(function: Activation) -> str:
    family = function.definition.initialisation if function.definition else "none"
    return f"{family.replace('none', 'xavier')}-normal"


def forward(f: Curve, network: Network, signal: Array) -> Iterator[tuple[Array, Array]]:
    """Each layer's activations and slopes, first layer first."""
    for layer in range(network.layers):
        weighted_sum = signal @ network.weights(layer) + network.bias
        signal = f(weighted_sum)
        yield signal, f(weighted_sum, 1)


def backward(network: Network, slopes: list[Array], gradient: Array) -> Iterator[Array]:
    """The gradient with respect to each layer's weighted sums, last layer first."""
    for layer in reversed(range(network.layers)):
        gradient = gradient * slopes[layer]
        yield gradient
        if layer:
            gradient = gradient @ network.weights(layer).T


class Trial:
    """One function in one network. `rows` is complete once `steps` has run out."""

    def __init__(self, f: Curve, network: Network) -> None:
        self.f, self.network = f, network
        self.rows: list[dict[str, float]] = []

    def steps(self) -> Iterator[None]:
        slopes: list[Array] = []
        plateaus = limits(self.f).values()
        for signal, slope in forward(self.f, self.network, self.network.batch("input")):
            layer = Layer(plateaus, self.network.width)
            layer.add(signal, slope)
            row = {
                "layer": len(slopes) + 1,
                "mean": layer.mean + 0.0,
                "rms": layer.rms,
                "grad_rms": math.nan,
                "saturated": layer.saturated,
                "dead": layer.dead,
            }
            self.rows.append(row)
            slopes.append(slope)
            yield
        gradients = backward(self.network, slopes, self.network.batch("gradient"))
        for row, gradient in zip(reversed(self.rows), gradients, strict=True):
            row["grad_rms"] = rms(gradient)
            yield
