"""A formula run as a kernel would run it: as typed, and rounded after each operation."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from actcli.common import Array
from actcli.formulas.operations import OPERATIONS
from actcli.formulas.printing import as_text
from actcli.formulas.tree import (
    ARITHMETIC,
    RELATIONS,
    E,
    Node,
    Plan,
    X,
    fold,
    make,
    number,
    substituted,
)
from actcli.functions.curve import Curve
from actcli.functions.lookup import resolve
from actcli.numerics.number_types import NumberType, nearest_float

_SWITCHES: dict[str, Callable[..., Any]] = {
    "abs": np.abs,
    "sign": np.sign,
    "min": lambda *args: reduce(np.minimum, args),
    "max": lambda *args: reduce(np.maximum, args),
    "clip": np.clip,
}


def emulated(f: Curve, number_type: NumberType) -> Callable[[Array], Array]:
    """Numbers are rounded to the type too. A named function is one operation."""
    values = {name: number(value) for name, value in f.parameters.items()}
    tree = f.expression().tree if f.primes else substituted(f.tree, values)

    def without_bodies(node: Node, args: list[Node]) -> Node:
        if node.op == "call":
            called = resolve(as_text(node.with_args([X, X, *node.args[2:]]))).f
            return make("call", args[1], value=called)
        return make("exp", args[1]) if node.op == "^" and args[0] is E else node.with_args(args)

    plan = Plan(fold(tree, without_bodies))

    def run(x: Array) -> Array:
        def step(node: Node, args: list[Array]) -> Array:
            return number_type.rounded(_operated(node, args, x))

        return np.broadcast_to(plan.run(step), x.shape)

    return run


def _operated(node: Node, args: list[Array], x: Array) -> Array:
    if node.op == "name":
        return x
    if not args:
        return np.array([np.pi if node.op == "pi" else nearest_float(node.value)])
    if node.op == "if":
        return np.where(RELATIONS[node.value](*args[:2]), args[2], args[3])
    operate = node.value or ARITHMETIC.get(node.op) or _SWITCHES.get(node.op)
    result: Array = (operate or OPERATIONS[node.op].numpy)(*args)
    return result
