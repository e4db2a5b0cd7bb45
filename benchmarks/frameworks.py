"""Holds every framework name against the framework itself: `python benchmarks/frameworks.py`.

Needs `pip install ".[peers]"`. Compares values, and for PyTorch and JAX the slopes at kinks too.
A few of the outputs go to tests/frameworks.csv, which the tests read without any framework.
"""

import os
import sys
from pathlib import Path

import numpy as np

import actcli
from actcli.functions.frameworks import FRAMEWORKS
from actcli.functions.lookup import is_softmax

os.environ["KERAS_BACKEND"] = "jax"

import jax
import keras
import onnx.reference
import torch
from transformers.activations import ACT2FN

XS = np.arange(-64, 65, dtype=np.float32) / 8  # holds every kink
RECORDED = np.isin(XS, [-7, -3, -1, -0.5, 0, 0.5, 0.625, 1, 1.125, 3, 6, 7])
RECORD = Path(__file__).parent.parent / "tests" / "frameworks.csv"
# What a framework demands although it has no default.
ARGUMENTS = {
    "threshold": (1.0, 0.0),
    "prelu": (torch.tensor([0.25]),),
    "heaviside": (torch.zeros(1),),
}


def in_torch(name: str) -> list[np.ndarray]:
    f = (
        getattr(torch.nn.functional, name, None)
        or getattr(torch, name, None)
        or getattr(torch.nn, name)()
    )
    x = torch.tensor(XS, requires_grad=name != "heaviside")
    y = f(x, *ARGUMENTS.get(name, ()))
    return [y.detach(), *(torch.autograd.grad(y.sum(), x) if x.requires_grad else ())]


def in_jax(name: str) -> list[np.ndarray]:
    f = getattr(jax.nn, name)
    return [f(XS), jax.vmap(jax.grad(f))(XS)]


def in_keras(name: str) -> list[np.ndarray]:
    if name[0].isupper():
        return [getattr(keras.layers, name)()(XS[None])[0]]
    return [getattr(keras.activations, name)(XS, *ARGUMENTS.get(name, ()))]


def in_onnx(name: str) -> list[np.ndarray]:
    inputs = {"x": XS} | ({"slope": np.float32([0.25])} if name == "PRelu" else {})
    node = onnx.helper.make_node(name, list(inputs), ["y"])
    return onnx.reference.ReferenceEvaluator(node).run(None, inputs)


def in_hf(name: str) -> list[np.ndarray]:
    return [ACT2FN[name](torch.tensor(XS)).detach()]


def differences(label: str, outputs: list[np.ndarray]) -> list[str]:
    f, found = actcli.activation(label), []
    for order, (ours, theirs) in enumerate(zip([f(XS), f.grad(XS)], outputs, strict=False)):
        gap = np.abs(theirs - ours)
        if not (gap <= 5e-6 * np.maximum(1, np.abs(theirs))).all():
            found.append(f"{label}, order {order}: off by {gap.max():g} at {XS[gap.argmax()]}")
    return found


def csv_line(label: str, order: object, values: np.ndarray) -> str:
    return ",".join([label, str(order), *(f"{value + 0:.7g}" for value in values[RECORDED])])


def main() -> None:
    runners = {"torch": in_torch, "jax": in_jax, "keras": in_keras, "onnx": in_onnx, "hf": in_hf}
    outputs = {
        f"{framework}.{name}": [np.asarray(each) for each in runners[framework](name)]
        for framework, meanings in FRAMEWORKS.items()
        for name, meaning in meanings.items()
        if meaning.spelling and not is_softmax(name)
    }
    lines = [csv_line("name", "order", XS)]
    for label, orders in outputs.items():
        lines += [csv_line(label, order, values) for order, values in enumerate(orders)]
    RECORD.write_text("\n".join(lines) + "\n")
    wrong = [line for label, orders in outputs.items() for line in differences(label, orders)]
    print(*wrong, f"{len(outputs)} names compared, {len(wrong)} differences", sep="\n")
    sys.exit(bool(wrong))


if __name__ == "__main__":
    main()
