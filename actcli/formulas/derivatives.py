"""Derivatives, as trees."""

from __future__ import annotations

from actcli.formulas.operations import OPERATIONS, log
from actcli.formulas.tree import ONE, TWO, ZERO, Node, choice, fold, make


def derivative(root: Node, variable: str) -> Node:
    """Of a plain tree. It holds between the kinks, and may be defined where the tree is not."""

    def step(node: Node, slopes: list[Node]) -> Node:
        if variable not in node.names or node.op == "sign":
            return ZERO
        if node.op == "name":
            return ONE
        if node.op == "if":
            same = slopes[2] is slopes[3]
            return (
                slopes[2] if same else choice(node.args[0], node.value, node.args[1], *slopes[2:])
            )
        u, du = node.args[0], slopes[0]
        if len(slopes) == 2:
            return _of_two(node, u, node.args[1], du, slopes[1])
        if node.op == "neg":
            return -du
        return du * (make("sign", u) if node.op == "abs" else OPERATIONS[node.op].derivative(u))

    return fold(root, step)


def _of_two(node: Node, u: Node, v: Node, du: Node, dv: Node) -> Node:
    if node.op == "+":
        return du + dv
    if node.op == "-":
        return du - dv
    if node.op == "*":
        return du * v + u * dv
    if node.op == "/":
        return du / v if dv is ZERO else (du * v - u * dv) / v**TWO
    return v * u ** (v - ONE) * du + node * log(u) * dv
