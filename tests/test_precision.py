import math

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from actcli.numerics.number_types import NumberType


@pytest.mark.parametrize(
    ("name", "count"),
    [("float16", 63487), ("bfloat16", 65279), ("float8_e4m3fn", 253), ("float8_e5m2", 247)],
)
def test_every_value_and_rounding_between_them(cli, name, count):
    lines = cli(f"table linear --dtype {name} --every").out.splitlines()[1:]
    values = np.array([float(line.split("\t")[0]) for line in lines])
    assert len(set(values)) == len(values) == count
    cast = getattr(ml_dtypes, name, np.float16)
    assert_array_equal(values.astype(cast).astype(float), values)

    # A hair off the midpoint decides, which a detour through float32 would lose.
    rounded, middles = NumberType(name).rounded, (values[:-1] + values[1:]) / 2
    assert_array_equal(rounded(np.nextafter(middles, np.inf)), values[1:])
    assert_array_equal(rounded(np.nextafter(middles, -np.inf)), values[:-1])
    assert_array_equal(rounded(middles), middles.astype(cast).astype(float))


def test_float32_matches_numpys_cast():
    values = np.random.default_rng(0).normal(size=9000) * np.logspace(-50, 37, 9000)
    assert_array_equal(NumberType("float32").rounded(values), values.astype(np.float32))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("eval sigmoid 1 --dtype bfloat16", [0.73046875]),
        ("eval exp 11 12 -30 --dtype float16", [59872, math.inf, 0]),
        ("eval exp 7 inf --dtype float8_e4m3fn", [448, 448]),
        ("eval linear -1000 --dtype float8_e4m3fn", [-448]),
        ("eval linear 1e6 --dtype float8_e5m2", [math.inf]),
        ("grad relu 1e-10 --dtype float16", [0]),
        ("softmax 1 1 1 --dtype bfloat16", [171 / 512] * 3),
    ],
)
def test_results(cli, line, expected):
    assert cli(line).values == expected


def test_the_table_shows_the_true_value_and_what_did_not_fit(cli):
    out = cli("eval exp 1 20 -30 --dtype float16 -f table").out
    for text in ("2.71875", "2.71828", "overflow", "underflow"):
        assert text in out
    assert cli("eval gelu -30 --dtype float16").out == "0.0\n"


def test_an_exact_zero_is_no_underflow(cli):
    assert "underflow" not in cli("eval relu -1 0 --dtype float16 -f table").succeeded().out
