"""A histogram of a stream whose range is not known in advance."""

from __future__ import annotations

import math

import numpy as np

from actcli.common import Array

_HALF = 2**15  # bins on either side of 0
_MAX_BARS = 160


class Histogram:
    """The bins are a power of two wide, so they merge exactly as the range grows."""

    def __init__(self) -> None:
        self._counts = np.zeros(2 * _HALF, np.int64)
        self._exponent = -1000  # of a bin's width

    def add(self, values: Array) -> None:
        """Leaves out what is not finite."""
        values = values[np.isfinite(values)]
        if size := float(np.abs(values).max(initial=0)):
            self._widen(math.frexp(size)[1] - 15)
        bins = np.floor(np.ldexp(values, -self._exponent)).astype(np.int64)
        self._counts += np.bincount(bins + _HALF, minlength=2 * _HALF)

    def _widen(self, exponent: int) -> None:
        if exponent > self._exponent:
            bins = np.arange(-_HALF, _HALF) >> min(exponent - self._exponent, 16)
            merged = np.zeros_like(self._counts)
            np.add.at(merged, bins + _HALF, self._counts)
            self._counts, self._exponent = merged, exponent

    def bars(self) -> tuple[Array, Array]:
        """The edges, from the lowest value to the highest, and the share between each two."""
        filled = np.flatnonzero(self._counts)
        if filled.size == 1:  # one value has no scale, so its bar gets a width that can be seen
            value = math.ldexp(int(filled[0]) - _HALF, self._exponent)
            return value + np.array([-0.01, 0.01]) * (abs(value) or 1), np.ones(1)
        shift = (int(filled[-1] - filled[0]) // _MAX_BARS).bit_length()
        bins = (filled - _HALF) >> shift
        counts = np.bincount(bins - bins[0], self._counts[filled])
        edges = np.ldexp(np.arange(bins[0], bins[-1] + 2.0), self._exponent + shift)
        return edges, counts / counts.sum()
