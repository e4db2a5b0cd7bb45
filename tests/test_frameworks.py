"""Framework names against the real outputs that benchmarks/frameworks.py recorded."""

import csv
import re
from pathlib import Path

import pytest

import actcli

HEADER, *ROWS = csv.reader(Path(__file__).with_name("frameworks.csv").read_text().splitlines())
XS = [float(x) for x in HEADER[2:]]
RECORDED = {(name, int(order)): [float(y) for y in ys] for name, order, *ys in ROWS}


def in_float32(values):
    return pytest.approx(values, rel=5e-6, abs=5e-6)


@pytest.fixture
def catalogue(cli):
    return [row["function"] for row in cli("list -f json").succeeded().rows]


@pytest.mark.parametrize(("name", "order"), RECORDED)
def test_a_name_gives_what_its_framework_gave(name, order):
    f = actcli.activation(name)
    assert (f.grad(XS) if order else f(XS)).tolist() == in_float32(RECORDED[name, order])


def test_every_name_is_recorded(cli, catalogue):
    offered = {
        name
        for function in catalogue
        for row in cli(f"info {function} -f json").succeeded().rows
        for name in re.findall(rf"\b{re.escape(row['property'])}\.\w+", row["value"])
    }
    assert offered == {name for name, _ in RECORDED}, "run benchmarks/frameworks.py"


def test_the_recorded_points_tell_functions_apart(catalogue):
    """Or else a name could point to the wrong function and still pass."""
    dense = [n / 16 for n in range(-160, 161)]
    for name in catalogue:
        f = actcli.activation(name)
        expected = in_float32(f(XS).tolist())
        for (other, order), recorded in RECORDED.items():
            if order == 0 and recorded == expected:
                assert actcli.activation(other)(dense) == pytest.approx(f(dense)), (name, other)
