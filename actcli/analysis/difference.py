"""How far two functions are apart."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from actcli.analysis.properties import PROBES
from actcli.analysis.sampling import sample_points
from actcli.common import Array
from actcli.functions.shape import Shape

_POINTS = 8001
_PEAKS = 8


class Gap(NamedTuple):
    size: float
    x: float


class Difference:
    def __init__(self, a: Shape, b: Shape, order: int) -> None:
        self.a, self.b, self.order = a, b, order

    def __call__(self, x: Array) -> Array:
        a, b = self.a(x, self.order), self.b(x, self.order)
        return np.where(a == b, 0.0, a - b)  # the same overflow on both sides is no difference

    def at(self, x: float) -> float:
        return float(self(np.array([x]))[0])

    def points(self, low: float, high: float) -> Array:
        return sample_points(low, high, _POINTS, (self.a, self.b))

    def largest(self, low: float, high: float) -> Gap:
        """The highest peaks of a grid, each refined until float64 can tell no more."""
        x = self.points(low, high)
        size = np.abs(self(x))
        padded = np.pad(size, 1, constant_values=-1)
        peaks = np.flatnonzero((size > padded[:-2]) & (size >= padded[2:]))
        highest = peaks[np.argsort(-size[peaks], kind="stable")[:_PEAKS]]
        gaps = [self._refined(x, index) for index in highest]
        # Of peaks that are equal but for rounding, the one nearest to 0 is easiest to check.
        top = max(gap.size for gap in gaps)
        return min((g for g in gaps if g.size >= top * (1 - 1e-10)), key=lambda g: (abs(g.x), -g.x))

    def _refined(self, x: Array, index: int) -> Gap:
        best = Gap(abs(self.at(x[index])), float(x[index]))
        for _ in range(6):
            x = np.linspace(x[max(index - 1, 0)], x[min(index + 1, x.size - 1)], 65)
            size = np.abs(self(x))
            index = int(size.argmax())
            if size[index] > best.size * (1 + 1e-15):
                best = Gap(float(size[index]), float(x[index]))
        return best

    def rms(self, low: float, high: float) -> float:
        """Over the range, by Simpson's rule between the sample points."""
        x = self.points(low, high)
        ends, middles = self(x), self(x[:-1] / 2 + x[1:] / 2)
        scale = float(max(np.abs(ends).max(), np.abs(middles).max(initial=0)))
        if not 0 < scale < math.inf or low == high:
            return scale
        ends, middles = (ends / scale) ** 2, (middles / scale) ** 2
        widths = np.diff(x / 2) / (high / 2 - low / 2)
        return scale * math.sqrt(widths @ (ends[:-1] + 4 * middles + ends[1:]) / 6)

    def largest_beyond(self, edge: float, direction: int) -> Gap:
        """In the tail past an edge, out to infinity, not counting rounding errors."""
        far = direction * math.inf
        if self.order < 2 and self.a.at(far, self.order + 1) != self.b.at(far, self.order + 1):
            return Gap(math.inf, far)
        x = np.append(PROBES[PROBES * direction > edge * direction][::direction], far)
        size = np.abs(self(x))
        scale = np.maximum(np.abs(self.a(x, self.order)), np.abs(self.b(x, self.order)))
        size[np.isfinite(scale) & (size <= 16 * np.spacing(scale))] = 0
        # Far out, a constant offset is rounded to the spacing of the values themselves.
        trusted = np.where(np.isfinite(scale), size - 16 * np.spacing(scale), size)
        index = int(trusted.argmax())
        if size[index] <= size[-1] * (1 + 1e-9):  # no peak: it rises toward its limit
            return Gap(float(size[-1]), far)
        return Gap(float(size[index]), float(x[index]))
