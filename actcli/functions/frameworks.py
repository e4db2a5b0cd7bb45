"""What each framework means by a name, with its defaults.

Confirmed against PyTorch 2.13, JAX 0.10, Keras 3.16, ONNX 1.24 and transformers 5.27;
benchmarks/frameworks.py repeats the comparison.
"""

from __future__ import annotations

from typing import NamedTuple

from actcli.functions.piecewise import Owner


class Meaning(NamedTuple):
    spelling: str | None  # None: the framework has it and the catalogue does not
    kink_owners: tuple[Owner, ...] = ()
    remark: str = ""


def _same(names: str) -> dict[str, Meaning]:
    """Names that the catalogue reads the same way."""
    return {name: Meaning(name) for name in names.split()}


def _lacking(names: str) -> dict[str, Meaning]:
    return {name: Meaning(None) for name in names.split()}


_NO_DEFAULTS = "has no default parameters; the catalogue's stand in"
_BY_BACKEND = "its slope at a kink depends on the backend"

FRAMEWORKS: dict[str, dict[str, Meaning]] = {
    "torch": {
        **_same("Identity sigmoid tanh relu leaky_relu prelu rrelu elu relu6 celu selu gelu silu"),
        **_same("mish softsign logsigmoid hardsigmoid hardswish hardtanh hardshrink softshrink"),
        **_same("tanhshrink exp softmax log_softmax"),
        "softplus": Meaning("softplus", remark="its kernel returns x above 20"),
        "threshold": Meaning("threshold", remark=_NO_DEFAULTS),
        "heaviside": Meaning("step", remark="takes its value at 0 as an argument; here it is 0"),
        **_lacking("glu softmin Softmax2d gumbel_softmax"),
    },
    "jax": {
        **_same("identity sigmoid tanh relu elu relu6 celu selu silu swish mish softplus"),
        **_same("soft_sign log_sigmoid hard_sigmoid hard_silu hard_swish squareplus sparse_plus"),
        **_same("softmax log_softmax"),
        "gelu": Meaning("gelu_tanh", remark="approximate=False gives gelu"),
        "leaky_relu": Meaning("leaky_relu", ("right",), "slope 1 at the kink"),
        "hard_tanh": Meaning("hard_tanh", ("right", "left"), "slope 1 at both kinks"),
        "sparse_sigmoid": Meaning("sparse_sigmoid", ("both", "both"), "slope 0.25 at both kinks"),
        **_lacking("glu log1mexp logsumexp logmeanexp standardize"),
    },
    "keras": {
        **_same("linear sigmoid tanh relu elu relu6 celu selu gelu silu swish mish softplus"),
        **_same("softsign log_sigmoid hard_sigmoid hard_silu hard_swish hard_shrink soft_shrink"),
        **_same("tanh_shrink squareplus sparse_plus exponential softmax log_softmax"),
        "leaky_relu": Meaning("leaky_relu:alpha=0.2", remark=_BY_BACKEND),
        "LeakyReLU": Meaning("leaky_relu:alpha=0.3", remark="the layer"),
        "PReLU": Meaning("prelu:alpha=0", remark="the layer, before training"),
        "hard_tanh": Meaning("hard_tanh", remark=_BY_BACKEND),
        "sparse_sigmoid": Meaning("sparse_sigmoid", remark=_BY_BACKEND),
        "threshold": Meaning("threshold", remark=_NO_DEFAULTS),
        **_lacking("glu sparsemax"),
    },
    "onnx": {
        **_same("Identity Sigmoid Tanh Relu LeakyRelu Elu Celu Selu Gelu Swish Mish Softplus"),
        **_same("Softsign HardSwish Exp Softmax LogSoftmax"),
        "PRelu": Meaning("prelu", remark=_NO_DEFAULTS),
        "HardSigmoid": Meaning("hard_sigmoid:slope=0.2"),
        "Shrink": Meaning("hard_shrink", remark="bias=lambd gives soft_shrink"),
        "ThresholdedRelu": Meaning("threshold"),
        **_lacking("Hardmax SwiGLU"),
    },
    "hf": {
        **_same("linear sigmoid tanh relu leaky_relu prelu relu2 relu6 gelu quick_gelu silu swish"),
        **_same("mish hardswish"),
        "gelu_python": Meaning("gelu"),
        "gelu_new": Meaning("gelu_tanh"),
        "gelu_pytorch_tanh": Meaning("gelu_tanh"),
        "gelu_python_tanh": Meaning("gelu_tanh"),
        "gelu_fast": Meaning("gelu_tanh"),
        "gelu_accurate": Meaning("gelu_tanh"),
        **_lacking("gelu_10 laplace sqrtsoftplus xielu"),
    },
}
