"""How far a kernel's outputs are from the true values, in ulp."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from actcli.common import Array, UserError, require_size
from actcli.functions.curve import Curve
from actcli.numerics.number_types import NumberType

WORST_ROWS = 5
# The sign, the exponent and seven more bits of x name its bin in the error profile.
_BIN_SHIFT = np.uint64(45)


class Verdict(NamedTuple):
    dtype: str
    count: int  # type: ignore[assignment]
    max_ulp: float
    worst_x: float
    mean_ulp: float
    max_abs: float
    max_rel: float
    wrong_nan: int
    wrong_inf: int
    passed: bool


class KernelCheck:
    """Running totals over pairs of x and output.

    Error sizes cover the pairs where a number is due and given. The others are counted.
    """

    def __init__(
        self,
        f: Curve,
        order: int,
        precision: NumberType,
        max_ulp: float | None,
        atol: float | None = None,
        keep_profile: bool = False,
    ) -> None:
        require_size("max_ulp", max_ulp)
        require_size("atol", atol)
        self.allowed_ulp, self.atol, self.past_tolerance = max_ulp, atol, 0
        self.f, self.order, self.precision = f, order, precision
        self.count = self.judged = self.wrong_nan = self.wrong_inf = self._measured = 0
        self.max_abs = self.max_rel = self._total_ulp = 0.0
        self.worst = np.empty((0, 4))  # x, output, true value, ulp
        self.first_wrong = np.empty((0, 4))
        self._profile = np.full(2**19, -1.0) if keep_profile else None

    def add(self, pairs: Array) -> None:
        if not len(pairs):
            return
        x, output = (self.precision.rounded(np.ascontiguousarray(part)) for part in pairs.T)
        true = self.f(x, self.order)
        due = self.precision.rounded(true)
        wrong_nan = np.isnan(output) != np.isnan(due)
        wrong_inf = (np.isinf(output) | np.isinf(due)) & (output != due) & ~wrong_nan
        # A type without infinity is right to stop at its largest value.
        target = true.clip(-self.precision.overflow, self.precision.overflow)
        usable = np.isfinite(output) & np.isfinite(due)
        error = np.where(usable, np.abs(output - target), 0.0)
        ulps = np.where(usable, error / self.precision.ulp(target), -1.0)

        self.count += x.size
        is_past = (ulps > (self.allowed_ulp or 0)) & (error > (self.atol or 0))
        self.past_tolerance += int(np.count_nonzero(is_past))
        self.judged += int(np.count_nonzero(x == x))
        self.wrong_nan += int(np.count_nonzero(wrong_nan))
        self.wrong_inf += int(np.count_nonzero(wrong_inf))
        self._measured += int(np.count_nonzero(usable))
        self._total_ulp += float(np.maximum(ulps, 0).sum())
        self.max_abs = max(self.max_abs, float(error.max()))
        # Below the smallest normal number even a perfect kernel has no relative accuracy.
        relative = error / np.maximum(np.abs(target), self.precision.smallest_normal)
        self.max_rel = max(self.max_rel, float(np.fmax.reduce(relative, initial=0)))

        def rows(chosen: np.ndarray) -> Array:
            return np.column_stack([x[chosen], output[chosen], true[chosen], ulps[chosen]])

        wrong = np.flatnonzero(wrong_nan | wrong_inf)[: WORST_ROWS - len(self.first_wrong)]
        self.first_wrong = np.vstack([self.first_wrong, rows(wrong)])
        self.first_wrong[:, 3] = np.inf
        bar = self.worst[-1, 3] if len(self.worst) == WORST_ROWS else -1
        candidates = np.vstack([self.worst, rows(np.flatnonzero(ulps > bar))])
        self.worst = candidates[np.argsort(-candidates[:, 3], kind="stable")[:WORST_ROWS]]
        if self._profile is not None:
            np.maximum.at(self._profile, (x.view(np.uint64) >> _BIN_SHIFT).astype(np.intp), ulps)

    @property
    def passed(self) -> bool:
        has_tolerance = self.allowed_ulp is not None or self.atol is not None
        return not (self.wrong_nan or (has_tolerance and (self.wrong_inf or self.past_tolerance)))

    def verdict(self) -> Verdict:
        if not self.judged:
            raise UserError("no row has a number as its x, so nothing was checked.")
        figures = (getattr(self, name) for name in Verdict._fields[1:])
        return Verdict(self.precision.name, *figures)

    @property
    def max_ulp(self) -> float:
        return float(self.worst[0, 3]) if len(self.worst) else self._nothing_measured

    @property
    def worst_x(self) -> float:
        rows = self.worst if len(self.worst) else self.first_wrong
        return float(rows[0, 0]) if len(rows) else math.nan

    @property
    def mean_ulp(self) -> float:
        return self._total_ulp / self._measured if self._measured else self._nothing_measured

    @property
    def _nothing_measured(self) -> float:
        return math.inf if len(self.first_wrong) else 0.0

    def profile(self) -> tuple[Array, Array]:
        """x, and the largest error among the inputs close to it."""
        assert self._profile is not None
        bins = np.flatnonzero(self._profile >= 0)
        x = (bins.astype(np.uint64) << _BIN_SHIFT).view(np.float64)
        return x[np.isfinite(x)], self._profile[bins][np.isfinite(x)]
