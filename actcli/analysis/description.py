"""A function's properties in words: a row for `list`, a page for `info`."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import pairwise

from actcli.analysis import properties
from actcli.analysis.outline import Outline
from actcli.analysis.properties import UNKNOWN, Interval
from actcli.formulas import printing
from actcli.formulas.derivatives import derivative
from actcli.formulas.operations import OPERATIONS
from actcli.formulas.rewriting import plain
from actcli.formulas.tree import ARITHMETIC, Node, ordered
from actcli.functions.activation import Activation
from actcli.functions.curve import Curve
from actcli.functions.frameworks import FRAMEWORKS
from actcli.functions.lookup import framework_variants, is_softmax, resolve

_INITIALISATIONS = {"xavier": "Xavier", "he": "He", "lecun": "LeCun", "none": "none"}
_MAX_LISTED = 12


class Description:
    def __init__(self, function: Activation) -> None:
        self.function, self.f = function, function.f
        self.outline = Outline(self.f)
        self.values = properties.bounds(self.outline)
        self.slopes = properties.bounds(self.outline.derived(1))
        self.is_mapped = self.outline.has_all_joints
        self.dead = properties.dead_regions(self.outline) if self.is_mapped else []

    def summary(self, digits: int = 6) -> dict[str, str | float]:
        f, definition, slopes = self.f, self.function.definition, self.slopes
        vanishing = [side for side, slope in properties.limits(f, 1).items() if slope == 0]
        return {
            "function": self.function.label,
            "range": self.values.text(digits) if self.values else UNKNOWN,
            "zero_centred": properties.zero_centred(self.outline),
            "saturates": _sides(properties.limits(f), properties.unknown_sides(f, 0)),
            "vanishing_gradient": _sides(vanishing, properties.unknown_sides(f, 1)),
            "max_slope": max(-slopes.low, slopes.high) + 0.0 if slopes else UNKNOWN,
            "dead_region": _dead_sides(self.dead) if self.is_mapped else UNKNOWN,
            "smoothness": properties.smoothness(self.outline),
            "cost": _cost(f),
            "initialisation": _INITIALISATIONS[definition.initialisation]
            if definition
            else UNKNOWN,
        }

    def page(self) -> dict[str, str]:
        f, function, row = self.f, self.function, self.summary()
        definition = None if f.primes else function.definition
        meanings = {
            p.name: f" ({p.meaning}{'; learned' if p.learned else ''})"
            for p in (function.definition.parameters if function.definition else ())
        }
        settings = (f"{key} = {v}{meanings.get(key, '')}" for key, v in function.settings.items())
        saturation = [f"{side}, at {y:g}" for side, y in properties.limits(f).items()]
        saturation += [f"unknown on the {side}" for side in properties.unknown_sides(f, 0)]
        dead = " and ".join(
            Interval(*ends, False, False).text() for ends in self.dead[:_MAX_LISTED]
        )
        page = {
            "function": function.label,
            "resolves to": function.spelling if function.spelling != function.label else "",
            "aliases": ", ".join(definition.aliases) if definition else "",
            "formula": _shown(formula_of(f, 0)),
            "derivative": _shown(formula_of(f, 1)),
            "parameters": ", ".join(settings) or "none",
            "range": str(row["range"]),
            "extremes": _extremes(self.values),
            "derivative range": self.slopes.text() if self.slopes else UNKNOWN,
            "derivative extremes": _extremes(self.slopes),
            "smoothness": str(row["smoothness"]),
            "kinks": self._kinks(),
            "zero-centred": str(row["zero_centred"]),
            "saturates": "; ".join(saturation) or "no",
            "vanishing gradient": self._gradient(row),
            "dead region": dead or ("none" if self.is_mapped else UNKNOWN),
            "cost": str(row["cost"]),
        }
        if definition:
            page |= {
                "strengths": definition.strengths,
                "weaknesses": definition.weaknesses,
                "used in": definition.uses,
                "initialisation": str(row["initialisation"]),
                **_in_frameworks(function),
            }
        return {key: text for key, text in page.items() if text}

    def _kinks(self) -> str:
        outline, sentences = self.outline, []
        breaks = outline.breaks(2)
        for x in breaks[:_MAX_LISTED]:
            text = properties.describe_break(outline, x)
            if properties.break_kind(outline, x) in ("kink", "jump") and outline.is_exact(x):
                text += f"; grad gives {self.f.at(x, 1) + 0.0:g}"
            sentences.append(f"{text[0].upper()}{text[1:]}.")
        if len(breaks) > _MAX_LISTED:
            sentences.append(f"{len(breaks) - _MAX_LISTED} more follow.")
        if not self.is_mapped:
            sentences.append("Others are unknown." if sentences else UNKNOWN)
        return " ".join(sentences) or "none"

    def _gradient(self, row: dict[str, str | float]) -> str:
        largest = row["max_slope"] if isinstance(row["max_slope"], str) else f"{row['max_slope']:g}"
        parts = [str(row["vanishing_gradient"]), f"the largest slope is {largest}"]
        tails = [f"{y:g} on the {side}" for side, y in properties.limits(self.f, 1).items() if y]
        parts += [f"far out it is {' and '.join(tails)}"] * bool(tails)
        return "; ".join(parts) + " (n layers multiply n slopes)"


def formula_of(f: Curve, order: int) -> Node | None:
    """As typed, or a derivative tidied for reading. None if it is too long to show."""
    tree = f.tree
    for _ in range(f.primes + order):
        tree = derivative(plain(tree), "x")
        if printing.is_too_long(tree):
            return None
        tree = printing.tidied(tree)
    return None if printing.is_too_long(tree) else tree


def _shown(tree: Node | None) -> str:
    return printing.as_text(tree) if tree else "too long to show"


def _extremes(values: Interval | None) -> str:
    if values is None:
        return UNKNOWN
    ends = (("lowest", values.low, values.lowest_at), ("highest", values.high, values.highest_at))
    return "; ".join(
        f"{word} {y + 0.0:g} at x = {' and '.join(f'{x:g}' for x in places[:_MAX_LISTED])}"
        for word, y, places in ends
        if places
    )


def _cost(f: Curve) -> str:
    """Calls count with their definitions, and sigmoid and tanh as one exponential."""
    ops = [n.op for n in ordered(plain(formula_of(f, 0) or f.tree)) if "x" in n.names and n.args]
    calls = sum(op in OPERATIONS and OPERATIONS[op].is_transcendental for op in ops)
    if calls := calls + ops.count("softplus"):
        return f"{calls} transcendental"
    return "arithmetic" if {*ARITHMETIC, "sqrt"} & {*ops} else "compare" if ops else "none"


def _sides(sides: Iterable[str], unknown: Iterable[str] = ()) -> str:
    named = list(sides)
    if any(unknown):
        return f"{named[0]}, else unknown" if named else UNKNOWN
    return "both" if len(named) == 2 else named[0] if named else "no"


def _dead_sides(regions: list[tuple[float, float]]) -> str:
    is_unbroken = all(a[1] == b[0] for a, b in pairwise(regions))
    if regions and is_unbroken and -regions[0][0] == regions[-1][1] == math.inf:
        return "all"
    outer = ["left" for low, _ in regions if low == -math.inf]
    outer += ["right" for _, high in regions if high == math.inf]
    return "middle" if regions and not outer else _sides(outer)


def _in_frameworks(function: Activation) -> dict[str, str]:
    """Each framework's names for it, and its namesakes that mean something else."""
    names: dict[str, list[str]] = {framework: [] for framework in FRAMEWORKS}
    for variant, meaning in framework_variants():
        framework, _, name = variant.label.partition(".")
        entry = function.definition
        if entry and (variant.definition is entry or name == entry.name):
            differs = [f"differs: {variant.spelling}"] * (variant.spelling != function.spelling)
            remarks = "; ".join(filter(None, [*differs, meaning.remark]))
            names[framework].append(variant.label + (f" ({remarks})" if remarks else ""))
    return {framework: ", ".join(found) or "none" for framework, found in names.items()}


def explain(name: str) -> dict[str, str]:
    if not is_softmax(name):
        return Description(resolve(name)).page()
    return {
        "function": "softmax",
        "formula": "y_i = exp(x_i / T) / sum_k exp(x_k / T); log-softmax is ln(y_i)",
        "derivative": "dy_i/dx_j = y_i * ((1 if i = j, else 0) - y_j) / T, the Jacobian",
        "parameters": "T = 1 (--temperature); --top-k, --top-p and --min-p drop classes",
        "range": "(0, 1) for each of two or more classes, and they sum to 1",
        "derivative range": "(0, 0.25] on the diagonal and [-0.25, 0) off it, at T = 1",
        "kinks": "none",
        "strengths": "Turns any scores into probabilities. Shifting them all changes nothing.",
        "weaknesses": "Its gradient vanishes once one class dominates, and a naive exp overflows.",
        "used in": "Output layer for multi-class classification; attention weights.",
        "initialisation": "Xavier",
        **{
            framework: ", ".join(f"{framework}.{name}" for name in names if is_softmax(name))
            or "none"
            for framework, names in FRAMEWORKS.items()
        },
    }
