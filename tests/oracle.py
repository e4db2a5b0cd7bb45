"""The true values: each definition as a textbook writes it, in mpmath.

Derivatives come from the chain rule applied mechanically, so nothing here shares a formula
with the code under test. Cancellation is met with more bits.
"""

import math
from fractions import Fraction

import mpmath as mp
import numpy as np


class Jet:
    """A value with its first two derivatives."""

    def __init__(self, value, slope=0, curvature=0):
        self.terms = (mp.mpf(value), mp.mpf(slope), mp.mpf(curvature))

    def through(self, value, slope, curvature):
        _, a, b = self.terms
        return Jet(value, slope * a, curvature * a * a + slope * b)

    def __add__(self, other):
        return Jet(*(a + b for a, b in zip(self.terms, jet(other).terms, strict=True)))

    def __mul__(self, other):
        (a, b, c), (d, e, f) = self.terms, jet(other).terms
        return Jet(a * d, a * e + b * d, a * f + 2 * b * e + c * d)

    def __truediv__(self, other):
        r = 1 / jet(other).terms[0]
        return self * jet(other).through(r, -r * r, 2 * r**3)

    def __rtruediv__(self, other):
        return jet(other) / self

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -jet(other)

    def __gt__(self, other):
        return self.terms[0] > other

    def __lt__(self, other):
        return self.terms[0] < other

    __radd__ = __add__
    __rmul__ = __mul__


def jet(number):
    return number if isinstance(number, Jet) else Jet(number)


def exp(x):
    e = mp.exp(x.terms[0])
    return x.through(e, e, e)


def ln(x):
    v = x.terms[0]
    return x.through(mp.log(v), 1 / v, -1 / v**2)


def sqrt(x):
    r = mp.sqrt(x.terms[0])
    return x.through(r, 1 / (2 * r), -1 / (4 * r**3))


def tanh(x):
    t = mp.tanh(x.terms[0])
    return x.through(t, 1 - t * t, -2 * t * (1 - t * t))


def normal_cdf(x):
    v = x.terms[0]
    if abs(v) > 100:  # the tail is below 1e-2000
        return Jet(v > 0)
    return x.through(mp.ncdf(v), mp.npdf(v), -v * mp.npdf(v))


def sigmoid(x):
    return 1 / (1 + exp(-x))


def clip(x, low, high):
    return x if low < x < high else high if x > low else low


def ramp(x, slope):
    """slope * x + 1/2 clipped to [0, 1]; the nudge keeps a rounded 1/6 from moving the corner."""
    inside = abs(slope * x.terms[0]) < 0.5 - mp.mpf(2) ** -115
    return x * slope + 0.5 if inside else int(x > 0)


def elu(x, alpha):
    return x if x > 0 else (exp(x) - 1) * alpha


def leaky(x, alpha):
    return x if x > 0 else x * alpha


def gelu_tanh(x):
    return x / 2 * (1 + tanh((x + x * x * x * 0.044715) * mp.sqrt(2 / mp.pi)))


def selu(x):
    scale, alpha = "1.0507009873554804934193349852946", "1.6732632423543772848170429916717"
    return elu(x, mp.mpf(alpha)) * mp.mpf(scale)


# name: (definition, default parameters)
DEFINITIONS = {
    "linear": (lambda x: x, {}),
    "sigmoid": (sigmoid, {}),
    "tanh": (tanh, {}),
    "relu": (lambda x: x if x > 0 else 0, {}),
    "leaky_relu": (leaky, {"alpha": "0.01"}),
    "prelu": (leaky, {"alpha": "0.25"}),
    "rrelu": (lambda x, low, up: leaky(x, (low + up) / 2), {"lower": "1/8", "upper": "1/3"}),
    "elu": (elu, {"alpha": "1"}),
    "relu6": (lambda x: clip(x, 0, 6), {}),
    "relu2": (lambda x: x * x if x > 0 else 0, {}),
    "celu": (lambda x, alpha: x if x > 0 else (exp(x / alpha) - 1) * alpha, {"alpha": "1"}),
    "selu": (selu, {}),
    "gelu": (lambda x: x * normal_cdf(x), {}),
    "gelu_tanh": (gelu_tanh, {}),
    "quick_gelu": (lambda x: x * sigmoid(x * 1.702), {}),
    "silu": (lambda x, beta: x * sigmoid(x * beta), {"beta": "1"}),
    "mish": (lambda x: x * tanh(ln(1 + exp(x))), {}),
    "softplus": (lambda x, beta: ln(1 + exp(x * beta)) / beta, {"beta": "1"}),
    "softsign": (lambda x: x / (1 + (x if x > 0 else -x)), {}),
    "log_sigmoid": (lambda x: ln(sigmoid(x)), {}),
    "hard_sigmoid": (ramp, {"slope": "1/6"}),
    "hard_swish": (lambda x: x * ramp(x, mp.mpf(1) / 6), {}),
    "hard_tanh": (clip, {"min": "-1", "max": "1"}),
    "hard_shrink": (lambda x, band: x if x > band or x < -band else 0, {"lambda": "0.5"}),
    "soft_shrink": (
        lambda x, band: x - band if x > band else x + band if x < -band else 0,
        {"lambda": "0.5"},
    ),
    "tanh_shrink": (lambda x: x - tanh(x), {}),
    "threshold": (lambda x, theta, value: x if x > theta else value, {"theta": "1", "value": "0"}),
    "squareplus": (lambda x, b: (x + sqrt(x * x + b)) / 2, {"b": "4"}),
    "sparse_plus": (lambda x: x if x > 1 else (x + 1) * (x + 1) / 4 if x > -1 else 0, {}),
    "sparse_sigmoid": (lambda x: ramp(x, mp.mpf(0.5)), {}),
    "exponential": (exp, {}),
    "step": (lambda x: int(x > 0), {}),
}
TUNED = list(DEFINITIONS)


def gated(gate):
    return lambda x, up: jet(DEFINITIONS[gate][0](x, *parameters(gate).values())) * up, {"up": "1"}


def clamped_swiglu(x, up, alpha, limit):
    gate = jet(limit if x > limit else x)
    return gate * sigmoid(gate * alpha) * (max(-limit, min(up, limit)) + 1)


def logit(x):
    return ln(x / (1 + -x)) if 0 < x < 1 else Jet(*[mp.nan] * 3)


DEFINITIONS |= {
    "softcap": (lambda x, cap: tanh(x / cap) * cap, {"cap": "30"}),
    "logit": (logit, {}),
    "glu": gated("sigmoid"),
    "reglu": gated("relu"),
    "geglu": gated("gelu"),
    "geglu_tanh": gated("gelu_tanh"),
    "swiglu": gated("silu"),
    "clamped_swiglu": (clamped_swiglu, {"up": "1", "alpha": "1.702", "limit": "7"}),
}

# Points other than 0 where a smooth quantity crosses zero, in the scaled argument: (name, order).
ROOTS = {
    ("silu", 1): [-1.27846],
    ("silu", 2): [-2.39936, 2.39936],
    ("quick_gelu", 1): [-0.75115],
    ("quick_gelu", 2): [-1.40973, 1.40973],
    ("gelu", 1): [-0.75179],
    ("gelu", 2): [-1.41421, 1.41421],
    ("gelu_tanh", 1): [-0.75246],
    ("gelu_tanh", 2): [-1.41850, 1.41850],
    ("mish", 1): [-1.19243],
    ("mish", 2): [-2.25638, 1.49057],
}
BUDGET = (4, 8, 8)


def parameters(spelling):
    name, *assignments = spelling.split(":")
    settings = DEFINITIONS[name][1] | dict(each.split("=") for each in assignments)
    halves = {key: f"{text}/1".split("/") for key, text in settings.items()}
    return {key: mp.mpf(float(parts[0])) / float(parts[1]) for key, parts in halves.items()}


def _stretch(spelling):
    """The length in x of one unit of the scaled argument."""
    settings = parameters(spelling)
    if spelling.startswith("celu"):
        return float(settings["alpha"])
    return 1 / float(settings.get("beta") or 1)


def truth(spelling, x):
    """(f, f', f'') at a finite x."""
    size = abs(math.frexp(x)[1])
    bits = 200 + 4 * size + (1300 if abs(x) > 6 * abs(_stretch(spelling)) else 0)
    with mp.workprec(bits):
        definition = DEFINITIONS[spelling.split(":")[0]][0]
        return jet(definition(Jet(float(x), 1), *parameters(spelling).values())).terms


def nearest(true):
    """The correctly rounded float64. mpmath's own conversion rounds a subnormal twice."""
    if not mp.isfinite(true) or not mp.ldexp(1, -1080) < abs(true) < mp.ldexp(1, 1023):
        return float(true)
    sign, mantissa, exponent, _ = true._mpf_
    return float((-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent))


def true_values(spelling, xs, order=0):
    return np.array([float(truth(spelling, x)[order]) for x in xs])


def ulps(computed, true, floor=0.0):
    """The error in units in the last place of float64; an ulp is no smaller than floor's."""
    if mp.isnan(true):
        return 0.0 if math.isnan(computed) else math.inf
    nearest = float(true) if abs(true) > mp.mpf(2) ** -1200 else 0.0
    if not (math.isfinite(computed) and math.isfinite(nearest)):
        return 0.0 if computed == nearest else math.inf
    if nearest == 0 and computed == 0:
        return 0.0
    return float(abs(mp.fsub(computed, true, prec=100)) / math.ulp(max(abs(nearest), floor)))


def roots(spelling, order):
    return [root * _stretch(spelling) for root in ROOTS.get((spelling.split(":")[0], order), [])]


def errors(spelling, xs, computed):
    """The error in ulp for each order and x. computed[order] holds the values to judge."""
    window = 0.5 * max(1, abs(_stretch(spelling)))
    crossings = [roots(spelling, order) for order in range(3)]
    table = np.empty((3, len(xs)))
    for index, x in enumerate(xs):
        for order, true in enumerate(truth(spelling, x)):
            near_root = any(abs(x - root) <= window for root in crossings[order])
            table[order, index] = ulps(float(computed[order][index]), true, 0.5 * near_root)
    return table


def sweep(spelling, count, seed):
    """About `count` points: the usual range, both tails, all magnitudes, kinks and roots."""
    rng = np.random.default_rng(seed)
    n, stretch = count // 20, abs(_stretch(spelling))
    settings = [float(value) for value in parameters(spelling).values()]
    corners = [0, 1, 3, 6, *settings, *(0.5 / value for value in settings if value)]
    marks = np.array([*corners, *roots(spelling, 1), *roots(spelling, 2)])
    sizes = np.concatenate(
        [
            rng.uniform(0, 4, 7 * n) * stretch,
            rng.uniform(4, 42, 3 * n) * stretch,
            rng.uniform(42, 760, n) * stretch,
            rng.uniform(700, 760, n) * stretch * rng.choice([1, 1 / 2, 1 / 1.702], n),
            rng.uniform([[21], [37]], [[22], [39]], (2, n // 2)).ravel(),
            10 ** rng.uniform(-9, 1, 2 * n),
            10 ** rng.uniform(-323, 308.25, 2 * n),
            rng.uniform(0, 1e-307, n // 4),
            rng.choice(marks, 3 * n) + rng.normal(size=3 * n) * 10 ** rng.uniform(-17, 0, 3 * n),
        ]
    )
    edges = np.array([*marks, *np.nextafter(marks, 99), *np.nextafter(marks, -99), 1.797e308])
    return np.concatenate([sizes * rng.choice([-1, 1], sizes.size), edges, -edges])


VARIANTS = [
    *(f"{name}:alpha={alpha}" for name in ("elu", "celu") for alpha in ("0.1", "1.7", "10", "1/3")),
    *(f"{name}:beta={beta}" for name in ("silu", "softplus") for beta in ("0.1", "3.3", "10")),
    *("silu:beta=1/3", "softplus:beta=3/7", "silu:beta=-2", "silu:beta=0", "elu:alpha=-1"),
    *("leaky_relu:alpha=2", "leaky_relu:alpha=0", "prelu:alpha=-1/3", "rrelu:lower=0.1:upper=3"),
    *("hard_sigmoid:slope=0.2", "hard_sigmoid:slope=0.7", "hard_sigmoid:slope=1/60"),
    *("hard_tanh:min=-0.1:max=10", "hard_shrink:lambda=1/3", "soft_shrink:lambda=1/3"),
    *("threshold:theta=-0.3:value=2", "threshold:theta=0", "squareplus:b=0.4", "squareplus:b=37"),
]
