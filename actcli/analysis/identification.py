"""Which function produced these pairs of input and output."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actcli.analysis.precision import Precision
from actcli.common import BLOCK_VALUES, Array, UserError
from actcli.functions.activation import Activation
from actcli.functions.registry import framework_variants, resolve_all

_TELLING_POINTS = np.array(
    [s * x for x in (1, 2, 0.5, 3, 2.7, 5, 10, 100, 0.25, 0) for s in (-1, 1)]
)
# Kernels work in float32 at best, and lose a few bits there.
_KERNEL_NOISE = 16 * 2.0**-23
# A rival counts as equally good while its error is within this factor of the best.
_TIE_FACTOR = 1.5


class Candidate(NamedTuple):
    function: Activation
    names: list[str]


class Fit(NamedTuple):
    candidate: Candidate
    max_abs: float
    rms: float
    fits: bool


def candidates() -> list[Candidate]:
    """The catalogue and the frameworks' variants. Equal functions, as elu and celu, are one."""
    found: dict[bytes, Candidate] = {}
    variants = [variant for variant, _ in framework_variants()]
    for function in (*resolve_all(["all"]), *variants):
        fingerprint = function.f(_TELLING_POINTS).tobytes()
        first = found.setdefault(fingerprint, Candidate(function, []))
        if function.label != first.function.spelling:
            first.names.append(function.label)
    return list(found.values())


def rank(pairs: Array, precision: Precision | None) -> list[Fit]:
    """Best first. Only the best, and those as good as it, count as fitting."""
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    if not len(pairs):
        raise UserError("no row has a finite x and a finite output.")
    x, y = ((precision or Precision()).rounded(np.ascontiguousarray(part)) for part in pairs.T)
    allowed = _rounding(x, y, precision) + _KERNEL_NOISE * np.maximum(np.abs(x) + np.abs(y), 1)
    fits = sorted(
        (_fit(candidate, x, y, allowed) for candidate in candidates()),
        key=lambda fit: (not fit.fits, fit.max_abs, fit.rms),
    )
    slack = 8 * float(np.spacing(np.abs(y).max()))
    return [
        fit._replace(fits=fit.fits and fit.max_abs <= _TIE_FACTOR * fits[0].max_abs + slack)
        for fit in fits
    ]


def _fit(candidate: Candidate, x: Array, y: Array, allowed: Array) -> Fit:
    largest, squares, fits = 0.0, 0.0, True
    for start in range(0, x.size, BLOCK_VALUES):
        part = slice(start, start + BLOCK_VALUES)
        error = np.abs(candidate.function.f(x[part]) - y[part])
        largest, squares = max(largest, float(error.max())), squares + float(error @ error)
        fits = fits and bool((error <= allowed[part]).all())
    return Fit(candidate, largest, math.sqrt(squares / x.size), fits)


def _rounding(x: Array, y: Array, precision: Precision | None) -> Array:
    """How much of each output a narrow type, or printing with few digits, may have lost."""
    sample = np.concatenate([x[:: x.size // 500 + 1], y[:: y.size // 500 + 1]])
    types = [precision] if precision else map(Precision, ("bfloat16", "float16", "float32"))
    stored = next((t for t in types if np.array_equal(t.rounded(sample), sample)), None)
    if stored:
        return 2 * stored.epsilon * np.maximum(np.abs(y), 1)
    shown = sample[sample.size // 2 :].tolist()
    places = next((n for n in range(2, 9) if all(round(v, n) == v for v in shown)), 99)
    digits = next((n for n in range(3, 9) if all(float(f"{v:.{n}g}") == v for v in shown)), 99)
    # Twice half a unit, as x was rounded too.
    return 1.1 * np.maximum(10.0**-places, 10.0 ** (1 - digits) * np.abs(y))


def separating_x(functions: Sequence[Activation]) -> float:
    """An input at which as many of the functions as possible clearly differ."""
    values = np.sort([function.f(_TELLING_POINTS) for function in functions], axis=0)
    gaps = np.diff(values, axis=0) / np.maximum(np.abs(values[1:]), 1e-3)
    clarity = np.minimum(gaps, 0.05).sum(axis=0)
    return float(_TELLING_POINTS[np.argmax(clarity >= clarity.max() * 0.999)])
