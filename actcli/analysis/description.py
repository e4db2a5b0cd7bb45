"""A function's properties in words: a row for `list`, a page for `info`."""

from __future__ import annotations

import math
from collections.abc import Iterable

from actcli.analysis import properties
from actcli.functions.activation import Activation
from actcli.functions.frameworks import FRAMEWORKS
from actcli.functions.lookup import framework_variants, is_softmax, resolve

_INITIALISATIONS = {"xavier": "Xavier", "he": "He", "lecun": "LeCun"}


def summary(function: Activation, digits: int = 6) -> dict[str, str | float]:
    f, cost = function.f, function.definition.cost
    slopes = properties.bounds(f, 1)
    return {
        "function": function.label,
        "range": properties.bounds(f).text(digits),
        "zero_centred": properties.zero_centred(f),
        "saturates": _sides(properties.limits(f)),
        "vanishing_gradient": _sides(properties.vanishing_sides(f)),
        "max_slope": max(-slopes.low, slopes.high) + 0.0,
        "dead_region": _dead_sides(properties.dead_regions(f)),
        "smoothness": properties.smoothness(f),
        "cost": cost if isinstance(cost, str) else f"{cost} transcendental",
        "initialisation": _INITIALISATIONS[function.definition.initialisation],
    }


def _sides(sides: Iterable[str]) -> str:
    named = list(sides)
    return "both" if len(named) == 2 else named[0] if named else "no"


def _dead_sides(regions: list[tuple[float, float]]) -> str:
    if len(regions) == 2 and regions[0][1] == regions[1][0]:
        return "all"
    return _sides(
        "left" if low == -math.inf else "right" if high == math.inf else "middle"
        for low, high in regions
    )


def explanation(function: Activation) -> dict[str, str]:
    f, definition, row = function.f, function.definition, summary(function)
    parameters = (
        f"{p.name} = {function.settings[p.name]} ({p.meaning}{'; learned' if p.learned else ''})"
        for p in definition.parameters
    )
    breaks = (
        f"{properties.describe_break(f, joint)}"
        + (f"; grad gives {f.at(joint.x, 1):g}" if joint.x in f.breaks(1) else "")
        for joint in f.joints
        if joint.x in f.breaks(2)
    )
    saturation = (f"{side}, at {y:g}" for side, y in properties.limits(f).items())
    tail_slopes = (f"{y:g} on the {side}" for side, y in properties.limits(f, 1).items() if y)
    dead = (properties.Interval(*ends, False, False).text() for ends in properties.dead_regions(f))
    gradient = [str(row["vanishing_gradient"]), f"the largest slope is {row['max_slope']:g}"]
    if tails := " and ".join(tail_slopes):
        gradient.append(f"far out it is {tails}")
    page = {
        "function": function.label,
        "resolves to": function.spelling if function.spelling != function.label else "",
        "aliases": ", ".join(definition.aliases),
        "formula": definition.formula,
        "derivative": definition.derivative,
        "parameters": ", ".join(parameters) or "none",
        "range": str(row["range"]),
        "derivative range": properties.bounds(f, 1).text(),
        "smoothness": str(row["smoothness"]),
        "kinks": " ".join(f"{text[0].upper()}{text[1:]}." for text in breaks) or "none",
        "zero-centred": str(row["zero_centred"]),
        "saturates": "; ".join(saturation) or "no",
        "vanishing gradient": "; ".join(gradient) + " (n layers multiply n slopes)",
        "dead region": " and ".join(dead) or "none",
        "cost": str(row["cost"]),
        "strengths": definition.strengths,
        "weaknesses": definition.weaknesses,
        "used in": definition.uses,
        "initialisation": str(row["initialisation"]),
        **_in_frameworks(function),
    }
    return {key: text for key, text in page.items() if text}


def _in_frameworks(function: Activation) -> dict[str, str]:
    """Each framework's names for it, and its namesakes that mean something else."""
    names: dict[str, list[str]] = {framework: [] for framework in FRAMEWORKS}
    for variant, meaning in framework_variants():
        framework, _, name = variant.label.partition(".")
        if variant.definition is function.definition or name == function.definition.name:
            differs = [f"differs: {variant.spelling}"] * (variant.spelling != function.spelling)
            remarks = "; ".join(filter(None, [*differs, meaning.remark]))
            names[framework].append(variant.label + (f" ({remarks})" if remarks else ""))
    return {framework: ", ".join(found) or "none" for framework, found in names.items()}


def explain(name: str) -> dict[str, str]:
    if not is_softmax(name):
        return explanation(resolve(name))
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
