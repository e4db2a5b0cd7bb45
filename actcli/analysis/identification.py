"""Which function produced these pairs of input and output."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actcli.common import BLOCK_VALUES, Array, UserError
from actcli.functions.activation import Activation
from actcli.functions.lookup import framework_variants, resolve_all
from actcli.numerics.number_types import NumberType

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
    misses: int  # how many of the two allowances, the tight one and the loose one, it exceeds
    fits: bool = False


def candidates() -> list[Candidate]:
    """The catalogue and the frameworks' variants. Equal functions, as elu and celu, are one."""
    found: dict[bytes, Candidate] = {}
    variants = [variant for variant, _ in framework_variants() if variant.definition]
    for function in (*resolve_all(["all"]), *variants):
        fingerprint = function.f(_TELLING_POINTS).astype(np.float32).tobytes()
        first = found.setdefault(fingerprint, Candidate(function, []))
        if function.label != first.function.spelling:
            first.names.append(function.label)
    return list(found.values())


def rank(pairs: Array, precision: NumberType | None) -> list[Fit]:
    """Best first. Only the best, and those as good as it, count as fitting."""
    pairs = pairs[np.isfinite(pairs).all(axis=1)]
    if not len(pairs):
        raise UserError("no row has a finite x and a finite output.")
    x, y = ((precision or NumberType()).rounded(np.ascontiguousarray(part)) for part in pairs.T)
    noise = _KERNEL_NOISE * np.maximum(np.abs(x) + np.abs(y), 1)
    allowances = [rounding + noise for rounding in _roundings(x, y, precision)]
    fits = sorted(
        (_fit(candidate, x, y, allowances) for candidate in candidates()),
        key=lambda fit: (fit.misses, fit.max_abs, fit.rms),
    )
    as_good = _TIE_FACTOR * fits[0].max_abs + 8 * float(np.spacing(np.abs(y).max()))
    judged = [
        fit._replace(fits=fit.misses == fits[0].misses < len(allowances) and fit.max_abs <= as_good)
        for fit in fits
    ]
    return sorted(judged, key=lambda fit: (not fit.fits, fit.max_abs, fit.rms))


def _fit(candidate: Candidate, x: Array, y: Array, allowances: Sequence[Array]) -> Fit:
    largest, squares, misses = 0.0, 0.0, 0
    for start in range(0, x.size, BLOCK_VALUES):
        part = slice(start, start + BLOCK_VALUES)
        error = np.nan_to_num(
            np.abs(candidate.function.f.rough(x[part]) - y[part]), nan=np.inf, posinf=np.inf
        )
        largest, squares = max(largest, float(error.max())), squares + float(error @ error)
        misses = max(misses, sum(not (error <= allowed[part]).all() for allowed in allowances))
    return Fit(candidate, largest, math.sqrt(squares / x.size), misses)


def _roundings(x: Array, y: Array, precision: NumberType | None) -> list[Array]:
    """How much of each output a narrow type, or printing with few digits, may have lost.

    Tight is for a kernel that rounds once, and loose for one that rounds at every step.
    """
    stride = x.size // 500 + 1
    sample = np.concatenate([x[::stride], y[::stride]])
    types = [precision] if precision else map(NumberType, ("bfloat16", "float16", "float32"))
    stored = next((t for t in types if np.array_equal(t.rounded(sample), sample)), None)
    if stored and stored.is_narrow:
        return [stored.ulp(y), _stepwise_rounding(y, stored)]
    shown = y[::stride].tolist()
    places = next((n for n in range(2, 9) if all(round(v, n) == v for v in shown)), 99)
    digits = next((n for n in range(3, 9) if all(float(f"{v:.{n}g}") == v for v in shown)), 99)
    last_digit = np.maximum(10.0**-places, 10.0 ** (1 - digits) * np.abs(y))
    # Half a unit from y, and about as much from x. A printed half-precision tensor is looser.
    return [1.1 * last_digit, 1.1 * last_digit + _half_precision_step(y, last_digit)]


def _stepwise_rounding(y: Array, precision: NumberType) -> Array:
    return 2 * precision.epsilon * np.maximum(np.abs(y), 1)


def _half_precision_step(y: Array, last_digit: Array) -> Array:
    """The loose allowance of the 16-bit type that y was printed from, or zero if there is none."""
    for precision in map(NumberType, ("bfloat16", "float16")):
        telling = precision.ulp(y) > 4 * last_digit
        if telling.sum() >= 8 and (np.abs(precision.rounded(y) - y) <= last_digit).all():
            return _stepwise_rounding(y, precision)
    return np.zeros(y.shape)


def separating_points(functions: Sequence[Activation]) -> list[float]:
    """A few inputs, such that every two of the functions clearly differ at one of them."""
    values = np.nan_to_num(
        [function.f(_TELLING_POINTS) for function in functions], nan=9, posinf=8, neginf=7
    )
    a, b = (values[side] for side in np.triu_indices(len(values), 1))
    gaps = np.abs(a - b) / np.maximum(np.abs(a) + np.abs(b), 1e-3)
    tells = gaps >= np.minimum(gaps.max(axis=1, keepdims=True) / 2, 0.05)
    points = []
    while tells.size:
        best = tells.sum(axis=0).argmax()
        points.append(float(_TELLING_POINTS[best]))
        tells = tells[~tells[:, best]]
    return points
