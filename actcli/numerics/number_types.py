"""Floating-point types, with their values held exactly in float64."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Any, Literal, NamedTuple

import numpy as np

from actcli.common import ArgumentError, Array, quoted

TYPE_NAMES = ("float64", "float32", "float16", "bfloat16", "float8_e4m3fn", "float8_e5m2")
_SHORT_NAMES = {"bf16": "bfloat16", "fp16": "float16", "fp32": "float32", "fp64": "float64"}
TYPE_SPELLINGS = (*TYPE_NAMES, *_SHORT_NAMES)
_SPREAD_VALUES = 2**21
# Keeping these alone rounds a float64 down to a power of two.
_EXPONENT_BITS = 0x7FF0_0000_0000_0000


class NumberType:
    def __init__(self, name: str | None = None) -> None:
        self.name = name or "float64"
        self.is_narrow = self.name != "float64"
        self._type: Any = getattr(np, self.name, None)
        # What a .npy file holds it as: NumPy cannot load the other types back.
        self.storage = self.name if self._type else "float32"
        if self._type:
            self._info: Any = np.finfo(self._type)
        else:
            import ml_dtypes

            self._type = getattr(ml_dtypes, self.name)
            self._info = ml_dtypes.finfo(self._type)  # type: ignore[no-untyped-call]
        self.largest, self.epsilon = float(self._info.max), float(self._info.eps)
        self.smallest_normal = float(self._info.smallest_normal)
        self.digits = math.ceil((self._info.nmant + 1) * math.log10(2)) + 1  # to print it whole
        self.overflow = self.largest if self.name.endswith("fn") else np.inf

    @property
    def numpy(self) -> np.dtype[Any]:
        found: np.dtype[Any] = np.dtype(self._type)
        return found

    def from_bits(self, patterns: np.ndarray) -> Array:
        values: Array = patterns.astype(f"u{self.numpy.itemsize}").view(self._type).astype(float)
        return values

    def ulp(self, values: Array) -> Array:
        """The spacing of the type's numbers around each value."""
        size = np.clip(np.abs(values), self.smallest_normal, self.largest)
        power_of_two: Array = (size.view(np.int64) & _EXPONENT_BITS).view(np.float64)
        return power_of_two * self.epsilon

    def rounded(self, values: Array) -> Array:
        """To nearest, ties to even, in one step: ml_dtypes rounds to float32 on the way."""
        if not self.is_narrow:
            return values
        nearest = self._nearest(values)
        beyond = np.abs(nearest) > self.largest
        return (
            np.where(beyond, np.copysign(self.overflow, values), nearest)
            if beyond.any()
            else nearest
        )

    def _nearest(self, values: Array) -> Array:
        ulp = self.ulp(values)
        nearest: Array = np.rint(values / ulp) * ulp + 0.0
        return nearest

    def within(self, values: Array, error: Array) -> tuple[Array, np.ndarray]:
        """Rounded, and where any true value within the error would round the same way."""
        if not self.is_narrow:
            return values, np.broadcast_to(error == 0, values.shape).copy()
        margin = error + np.minimum(error * 2.0**60, np.abs(values) * 2.0**-52)
        low = self.rounded(values - margin)
        return self.rounded(values), low == self.rounded(values + margin)

    def exactly(self, value: Fraction) -> float:
        """Rounds a fraction. A float64 a hair to its side rounds to a narrow type the same way."""
        nearest = nearest_float(value)
        if not self.is_narrow or math.isinf(nearest):
            return float(self.rounded(np.array([nearest]))[0])
        if nearest != value and not np.float64(nearest).view(np.int64) % 2:
            nearest = math.nextafter(nearest, math.inf if value > nearest else -math.inf)
        return float(self.rounded(np.array([nearest]))[0])

    def mishaps(self, values: Array) -> list[str]:
        """For each value: "overflow", "underflow" or nothing."""
        nearest = self._nearest(values)
        overflow = np.isfinite(values) & self.overflows(values)
        underflow = (nearest == 0) & (values != 0)
        return list(np.select([overflow, underflow], ["overflow", "underflow"], "").tolist())

    def overflows(self, values: Array) -> np.ndarray:
        return np.abs(self._nearest(values)) > self.largest

    def spread(self, low: float, high: float) -> Array:
        """Every finite value in the range, or a few million spread evenly over its bit patterns."""
        ends = np.clip([low, high], -self.largest, self.largest)
        sizes = np.abs(ends).astype(self._type).view(f"u{self.numpy.itemsize}").tolist()
        first, last = (int(math.copysign(1, end)) * n for end, n in zip(ends, sizes, strict=True))
        step = ((last - first) // _SPREAD_VALUES) | 1  # odd, so that the last bits vary too
        ranks = np.append(first + step * np.arange(-((first - last) // step)), last)
        values = self.from_bits(np.abs(ranks))
        return np.where(ranks < 0, -values, values)

    def every_value(self) -> Array:
        """All finite values in order, with zero once."""
        if self._info.bits > 16:
            raise ArgumentError("every", "needs a dtype of at most 16 bits, such as float16.")
        patterns = np.arange(2**self._info.bits, dtype=f"uint{self._info.bits}")
        values: Array = patterns.view(self._type).astype(np.float64)
        return np.unique(values[np.isfinite(values)] + 0.0)


FLOAT64 = NumberType()


class Precision(NamedTuple):
    """The types of inputs and of results."""

    input: NumberType = FLOAT64
    output: NumberType = FLOAT64
    is_exact: bool = False

    @property
    def is_narrow(self) -> bool:
        return self.input.is_narrow or self.output.is_narrow

    @property
    def accuracy(self) -> NumberType | Literal["usual"]:
        return self.output if self.is_exact or self.is_narrow else "usual"


def number_type(text: str | None, argument: str = "dtype") -> NumberType:
    """As a user spells it. None is float64."""
    name = (text or "float64").lower()
    if name not in TYPE_SPELLINGS:
        raise ArgumentError(
            argument, f"must be one of {', '.join(TYPE_NAMES)}, not {quoted(name)}."
        )
    return NumberType(_SHORT_NAMES.get(name, name))


def nearest_float(value: Fraction) -> float:
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf
