"""Points at which to look at a function over a range."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from actcli.common import Array
from actcli.functions.shape import Shape


def sample_points(low: float, high: float, count: int, shapes: Iterable[Shape]) -> Array:
    """Evenly spaced, denser toward 0 so that a wide range misses nothing, and around each joint."""
    even = np.linspace(low / 2, high / 2, count) * 2
    reach = max(-low, high, 1e-300)
    sizes = np.geomspace(min(1e-4, reach * 1e-4), reach, count // 2)
    joints = np.array([joint.x for shape in shapes for joint in shape.joints])
    beside = [np.nextafter(joints, -np.inf), np.nextafter(joints, np.inf)]
    x: Array = np.sort(np.concatenate([even, sizes, -sizes, joints, *beside, [0.0, low, high]]))
    x = x[(low <= x) & (x <= high)]
    return x.compress(np.append(True, np.diff(x) > 0))


def with_gaps(x: Array, y: Array, jumps: Iterable[float]) -> Array:
    """y with nan at each jump, so that no line is drawn across it."""
    gapped = y.copy()
    for jump in jumps:
        gapped[x == jump] = np.nan
    return gapped


def jumps(f: Shape, order: int) -> list[float]:
    """Where the graph of this order is torn."""
    sides = {x: (f.at(x, order, "left"), f.at(x, order, "right")) for x in f.breaks(order)}
    return [x for x, (left, right) in sides.items() if left != right]
