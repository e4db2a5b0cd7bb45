"""Ranges, limits and kinks, measured on the function itself so that they fit its parameters."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from actcli.common import Array
from actcli.functions.piecewise import Joint, Piecewise
from actcli.numerics import solvers

SIDES = {"left": -math.inf, "right": math.inf}
# Spans every scale that a parameter can set.
_SIZES = np.geomspace(1e-60, 1e60, 3000)
PROBES = np.concatenate([-_SIZES[::-1], [0.0], _SIZES])


class Interval(NamedTuple):
    low: float
    high: float
    has_low: bool
    has_high: bool

    def text(self, digits: int = 6) -> str:
        if self.low == self.high:
            return f"{{{self.low:.{digits}g}}}"
        opening, closing = "[" if self.has_low else "(", "]" if self.has_high else ")"
        return f"{opening}{self.low:.{digits}g}, {self.high:.{digits}g}{closing}"


def bounds(f: Piecewise, order: int = 0) -> Interval:
    """The smallest interval that holds every value of f or of its slope."""
    reached = [f.at(x, order) for x in _turning_points(f, order)]
    approached = [f.at(x, order) for x in SIDES.values()]
    for joint in f.joints:
        approached += [f.at(joint.x, order, "left"), f.at(joint.x, order, "right")]
        if order == 0 or joint.x not in f.breaks(order):
            reached.append(f.at(joint.x, order))
    for piece, (low, high) in zip(f.pieces, _stretches(f), strict=True):
        if piece.flat or (order == 1 and piece.straight):
            reached.append(f.at(max(min(0.0, high), low), order, "left" if high <= 0 else "right"))
    low, high = min(reached + approached), max(reached + approached)
    return Interval(low, high, low in reached, high in reached)


def _stretches(f: Piecewise) -> list[tuple[float, float]]:
    ends = [-math.inf, *(joint.x for joint in f.joints), math.inf]
    return list(pairwise(ends))


def _turning_points(f: Piecewise, order: int) -> list[float]:
    """Where the next derivative changes sign within a piece."""
    _, high = solvers.sign_changes(lambda x: f(x, order + 1), PROBES)
    points: Array = np.where(np.abs(high) < 1e-59, 0.0, high)
    return [float(x) for x in points if not any(math.isclose(x, j.x) for j in f.joints)]


def zero_centred(f: Piecewise) -> Literal["yes", "nearly", "no"]:
    x = np.concatenate([_SIZES, [abs(joint.x) for joint in f.joints]])
    if np.allclose(f(-x), -f(x), rtol=1e-14, atol=0):
        return "yes"
    values = bounds(f)
    return "nearly" if values.low < 0 < values.high else "no"


def limits(f: Piecewise, order: int = 0) -> dict[str, float]:
    """The finite limits of f or a derivative, by side."""
    return {side: y for side, x in SIDES.items() if math.isfinite(y := f.at(x, order))}


def vanishing_sides(f: Piecewise) -> list[str]:
    return [side for side, slope in limits(f, 1).items() if slope == 0]


def dead_regions(f: Piecewise) -> list[tuple[float, float]]:
    return [ends for piece, ends in zip(f.pieces, _stretches(f), strict=True) if piece.flat]


def smoothness(f: Piecewise) -> Literal["jump", "kink", "C1", "smooth"]:
    """C1: the slope is continuous, but the second derivative is not."""
    if f.breaks(0):
        return "jump"
    if f.breaks(1):
        return "kink"
    return "C1" if f.breaks(2) else "smooth"


def describe_break(f: Piecewise, joint: Joint) -> str:
    def sides(order: int) -> str:
        left, right = f.at(joint.x, order, "left"), f.at(joint.x, order, "right")
        return f"{left:g} from the left and {right:g} from the right"

    if joint.jump:
        return f"a jump at {joint.x:g}: it tends to {sides(0)}, with slope {sides(1)}"
    if joint.x in f.breaks(1):
        return f"a kink at {joint.x:g}: slope {sides(1)}"
    return f"no second derivative at {joint.x:g}: it is {sides(2)}"
