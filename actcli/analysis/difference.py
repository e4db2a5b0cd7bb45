"""How far two functions are apart."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from actcli.analysis.points import sample_points, span
from actcli.analysis.properties import PROBES
from actcli.common import Array, require_size
from actcli.functions.piecewise import Piecewise
from actcli.numerics import solvers

_POINTS = 8001
_REACH = 10


class Gap(NamedTuple):
    size: float
    x: float


class Difference:
    def __init__(self, a: Piecewise, b: Piecewise, order: int) -> None:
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
        peaks = solvers.highest_peaks(lambda x: np.abs(self(x)), self.points(low, high))
        gaps = [Gap(size, x) for x, size in peaks]
        # Of peaks that are equal but for rounding, the one nearest to 0 is easiest to check.
        top = max(gap.size for gap in gaps)
        return min((g for g in gaps if g.size >= top * (1 - 1e-10)), key=lambda g: (abs(g.x), -g.x))

    def rms(self, low: float, high: float) -> float:
        return solvers.root_mean_square(self, self.points(low, high))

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


class Comparison(NamedTuple):
    difference: Difference
    low: float
    high: float
    inside: Gap
    beyond: list[Gap]  # in the tails that the range leaves open, where they are larger
    tolerance: float | None

    @property
    def passed(self) -> bool:
        gaps = (self.inside, *self.beyond)
        return self.tolerance is None or all(gap.size <= self.tolerance for gap in gaps)


def compare(
    difference: Difference, start: float | None, stop: float | None, tolerance: float | None
) -> Comparison:
    """An end that is not given widens to every kink and to the largest gap."""
    require_size("tolerance", tolerance)
    show = [joint.x for joint in (*difference.a.joints, *difference.b.joints)]
    open_sides = [side for side, end in ((-1, start), (1, stop)) if end is None]
    low, high = span(start, stop, show, _REACH)
    inside = difference.largest(low, high)
    tails = [difference.largest_beyond(low if side < 0 else high, side) for side in open_sides]
    if peaks := [2 * t.x for t in tails if t.size > inside.size and math.isfinite(t.x)]:
        low, high = span(start, stop, [*show, *peaks], _REACH)
        inside = difference.largest(low, high)
    beyond = [tail for tail in tails if tail.size > inside.size * (1 + 1e-6)]
    return Comparison(difference, low, high, inside, beyond, tolerance)
