import json
import sys
from fractions import Fraction

import ml_dtypes
import mpmath as mp
import numpy as np
import oracle
import pytest
from conftest import shell

import actcli


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.int8, ml_dtypes.bfloat16, ">f8"])
@pytest.mark.parametrize("shape", [(), (0,), (3,), (2, 1, 3)])
def test_float64_in_the_shape_of_any_input(dtype, shape):
    x = np.full(shape, -3).astype(dtype)
    f = actcli.activation("gelu")
    for order, y in enumerate([f(x), f.grad(x), f.grad(x, order=2)]):
        assert (y.shape, y.dtype) == (shape, np.float64)
        assert all(oracle.ulps(each, oracle.truth("gelu", -3)[order]) <= 8 for each in y.flat)


def test_numbers_lists_and_overflow():
    assert actcli.activation("exp")([0, 1000, Fraction(0)]).tolist() == [1, np.inf, 1]
    assert isinstance(actcli.activation("relu")(2), float)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_softmax_along_an_axis(axis):
    logits = np.random.default_rng(0).normal(size=(2, 3, 4))
    weights = np.vectorize(lambda x: mp.exp(mp.mpf(x) * 2), otypes=[object])(logits)
    true = (weights / weights.sum(axis, keepdims=True)).astype(float)
    assert actcli.softmax(logits, temperature=0.5, axis=axis) == pytest.approx(true, rel=1e-14)
    assert actcli.softmax(logits, temperature=0.5, axis=axis, log=True) == pytest.approx(
        np.log(true)
    )


def test_check_gives_the_commands_figures(cli):
    x = np.float32([1, 2, -1])
    y = np.float32([1, 2 + 2**-20, 0])
    np.save("pairs.npy", np.column_stack([x, y]))
    [row] = json.loads(cli("check relu -i pairs.npy --max-ulp 3 -f json").out)
    verdict = actcli.check("relu", x, y, max_ulp=3)
    assert (verdict.passed, verdict.max_ulp, verdict.worst_x) == (False, 4, 2)
    assert (verdict.count, verdict.max_abs) == (row["count"], row["max_abs"]) == (3, 2**-20)
    assert actcli.check("relu", x, y, max_ulp=3, atol=1e-6).passed


@pytest.mark.parametrize(
    ("call", "argument"),
    [
        (lambda: actcli.activation("sigmod"), "fn"),
        (lambda: actcli.activation("softmax"), "fn"),
        (lambda: actcli.activation(None), "fn"),
        (lambda: actcli.activation("relu")("1"), "x"),
        (lambda: actcli.activation("relu")([1, None]), "x"),
        (lambda: actcli.activation("relu")([[1], [2, 3]]), "x"),
        (lambda: actcli.activation("relu")(1j), "x"),
        (lambda: actcli.activation("relu").grad(1, order=3), "order"),
        (lambda: actcli.softmax([1, 2], top_p=2), "top_p"),
        (lambda: actcli.softmax([1, 2], top_k=1.5), "top_k"),
        (lambda: actcli.softmax([1, 2], temperature=-1), "temperature"),
        (lambda: actcli.softmax([1, 2], axis=1), "axis"),
        (lambda: actcli.softmax([1, np.nan]), "logits"),
        (lambda: actcli.check("relu", [1.0], [1.0, 2.0]), "y"),
        (lambda: actcli.check("relu", [1.0], [1.0], max_ulp=-1), "max_ulp"),
        (lambda: actcli.check("relu", [1.0], [1.0], dtype="real"), "dtype"),
    ],
)
def test_errors_name_the_argument_and_no_flag(call, argument):
    with pytest.raises(ValueError, match=f"^{argument} ") as raised:
        call()
    assert "--" not in str(raised.value)


def test_it_loads_and_changes_nothing_else():
    script = """
import csv, gc, os, signal, sys, warnings
import numpy as np

def settings():
    return (dict(os.environ), gc.get_threshold(), np.geterr(), list(warnings.filters),
            signal.getsignal(signal.SIGINT), csv.field_size_limit(), sys.getrecursionlimit())

before = settings()
import actcli
actcli.activation("gelu").grad(1), actcli.softmax([1, 2]), actcli.check("relu", [1.0], [1.0])
assert settings() == before
assert not {"typer", "rich", "matplotlib"} & set(sys.modules)
"""
    shell(f"{sys.executable} -", script.encode()).succeeded()


@pytest.mark.parametrize("order", [0, 1, 2])
def test_check_judges_the_order_asked_for(order):
    x = np.float32([-2, 0.5, 3])
    y = oracle.true_values("tanh", x.astype(float), order).astype(np.float32)
    passed = [actcli.check("tanh", x, y, max_ulp=0.5, order=n).passed for n in range(3)]
    assert passed == [n == order for n in range(3)]


def test_a_verdict_is_true_only_if_it_passed():
    assert actcli.check("relu", [1.0], [1.0])
    assert not actcli.check("relu", [1.0], [5.0])


def test_an_axis_of_none_is_named():
    with pytest.raises(ValueError, match="axis"):
        actcli.softmax([1, 2], axis=None)
