"""Holds every framework name against the framework itself: `python benchmarks/frameworks.py`.

Needs `pip install ".[peers]"`. Compares values, and for PyTorch and JAX the slopes at kinks too.
"""

import os
import sys

import numpy as np

from actcli.functions.lookup import framework_variants

os.environ["KERAS_BACKEND"] = "jax"

import jax
import keras
import onnx.reference
import torch
from transformers.activations import ACT2FN

XS = np.arange(-64, 65, dtype=np.float32) / 8  # holds every kink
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


def main() -> None:
    runners = {"torch": in_torch, "jax": in_jax, "keras": in_keras, "onnx": in_onnx, "hf": in_hf}
    variants, wrong = [variant for variant, _ in framework_variants()], 0
    for variant in variants:
        framework, _, name = variant.label.partition(".")
        for order, theirs in enumerate(runners[framework](name)):
            gap = np.abs(np.asarray(theirs) - variant.f(XS.astype(float), order))
            if not (gap <= 5e-6 * np.maximum(1, np.abs(np.asarray(theirs)))).all():
                wrong += 1
                print(f"{variant.label}, order {order}: off by {gap.max():g} at {XS[gap.argmax()]}")
    print(f"{len(variants)} names compared, {wrong} differences")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
