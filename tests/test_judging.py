"""diff, check and identify."""

import math

import ml_dtypes
import mpmath as mp
import numpy as np
import oracle
import pytest

XS = np.random.default_rng(3).uniform(-7, 8, 150).astype(np.float32).astype(float)


def save_pairs(x, y, dtype=np.float32):
    np.save("pairs.npy", np.stack([x, y], axis=1).astype(dtype))


def test_diff_refines_the_maximum(cli):
    def gap(x, order=0):
        return oracle.truth("gelu", x)[order] - oracle.truth("gelu_tanh", x)[order]

    [row] = cli("diff gelu gelu_tanh -f json").rows
    peak = mp.findroot(
        lambda x: gap(float(x), 1), (2.6, 2.8), solver="bisect", tol=1e-20, verify=False
    )
    assert abs(row["worst_x"]) == pytest.approx(float(peak), rel=1e-6)
    assert row["max_abs"] == pytest.approx(abs(float(gap(float(peak)))), rel=1e-10)


@pytest.mark.parametrize(
    ("line", "max_abs", "rms"),
    [
        ("relu linear --from -3 --to 3", 3, math.sqrt(1.5)),
        ("relu relu6", 4, math.sqrt(4**3 / 3 / 20)),
        ("relu threshold --from 0 --to 2", 1, math.sqrt(1 / 6)),
        ("relu leaky_relu --order 1", 0.01, 0.01 / math.sqrt(2)),
        ("leaky_relu jax.leaky_relu --order 1", 0.99, 0),
        ("elu celu", 0, 0),
        ("exp exp --to 1000", 0, 0),
    ],
)
def test_diff_figures(cli, line, max_abs, rms):
    [row] = cli(f"diff {line} -f json").rows
    assert (row["max_abs"], row["rms"]) == pytest.approx((max_abs, rms), rel=1e-7, abs=1e-12)


def test_diff_finds_a_peak_outside_the_usual_range_or_inside_a_huge_one(cli):
    dip = -oracle.truth("silu", -1.278464542761074)[0]
    assert cli("diff relu silu:beta=0.01 -f json").rows[0]["max_abs"] == pytest.approx(100 * dip)
    assert cli("diff relu silu --from -1e300 --to 1e300 -f json").rows[0][
        "max_abs"
    ] == pytest.approx(dip)


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("gelu gelu_tanh --tolerance 1e-3", 0),
        ("gelu gelu_tanh --tolerance 1e-4", 1),
        ("hf.gelu_new jax.gelu --tolerance 0", 0),
        ("relu relu6 --tolerance 1e9", 1),
        ("relu relu6 --from 0 --tolerance 1e9", 1),
        ("relu relu6 --to 6 --tolerance 0", 0),
        ("leaky_relu leaky_relu:alpha=0.010000001 --tolerance 1", 1),
        ("sigmoid softsign --tolerance 0.95", 1),
        ("linear soft_shrink --tolerance 0.5", 0),
        ("linear tanh_shrink --tolerance 1.001", 0),
        ("exp relu2 --tolerance 1e300", 1),
        ("exp exp --tolerance 0", 0),
        ("relu2 relu2 --order 1 --tolerance 0", 0),
        ("relu relu --tolerance nan", 2),
    ],
)
def test_diff_tolerance(cli, line, status):
    assert cli(f"diff {line}").status == status


@pytest.mark.parametrize("order", [0, 1, 2])
def test_check_passes_a_correctly_rounded_kernel(cli, order):
    save_pairs(XS, oracle.true_values("mish", XS, order))
    [row] = cli(f"check mish -i pairs.npy --order {order} --max-ulp 0.5 -f json").succeeded().rows
    assert (row["count"], row["dtype"]) == (150, "float32")
    assert 0.2 < row["mean_ulp"] < 0.3


def test_check_measures_a_planted_error(cli):
    text = f"x,y\n1,1\n2,{2 + 3 / 64}\n-1,0\n"
    result = cli("check relu --dtype bfloat16 --max-ulp 2.9 -f json", stdin=text)
    assert result.status == 1
    figures = [
        result.rows[0][name] for name in ("max_ulp", "worst_x", "mean_ulp", "max_abs", "max_rel")
    ]
    assert figures == [3, 2, 1, 3 / 64, 3 / 128]
    assert "Worst rows" in cli("check relu --dtype bfloat16 -f table", stdin=text).succeeded().out
    assert "its own error" in cli("check relu --dtype float64", stdin=text).err


def test_check_catches_naive_softplus_in_its_negative_tail(cli):
    x = np.linspace(-30, 30, 601, dtype=np.float32)
    save_pairs(x, np.log(1 + np.exp(x)))
    result = cli("check softplus -i pairs.npy --max-ulp 4 -f json")
    assert result.status == 1
    assert result.rows[0]["worst_x"] < -10


@pytest.mark.parametrize(
    ("text", "options", "status", "wrong"),
    [
        ("1 nan\n0 1\n", "--dtype float16", 1, (1, 0)),
        ("nan 1\n0 1\n", "--dtype float16 --max-ulp 1e9", 1, (1, 0)),
        ("nan nan\n0 1\n", "--dtype float16 --max-ulp 0", 0, (0, 0)),
        ("1 inf\n", "--dtype float16 --max-ulp 1e9", 1, (0, 1)),
        ("12 65504\n", "--dtype float16 --max-ulp 1e9", 1, (0, 1)),
        ("12 inf\n-inf 0\n", "--dtype float16 --max-ulp 0", 0, (0, 0)),
        ("7 448\n", "--dtype float8_e4m3fn --max-ulp 0", 0, (0, 0)),
        ("7 inf\n", "--dtype float8_e5m2 --max-ulp 0", 1, (0, 1)),
    ],
)
def test_check_nan_and_infinity(cli, text, options, status, wrong):
    result = cli(f"check exp {options} -f json", stdin=text)
    assert result.status == status
    assert (result.rows[0]["wrong_nan"], result.rows[0]["wrong_inf"]) == wrong


@pytest.mark.parametrize(
    ("line", "text", "word"),
    [
        ("check relu", "1 1\n", "--dtype"),
        ("check relu --dtype float32", "", "no numbers"),
        ("check relu --dtype float32", "x,y\n", "none follows"),
        ("check relu --dtype float32", "nan nan\n", "nothing was checked"),
        ("check relu --dtype float32", "1\n2\n", "two columns"),
        ("identify", "1 2 3\n", "--column"),
        ("identify", "nan nan\n", "finite"),
    ],
)
def test_refuses(cli, line, text, word):
    cli(line, stdin=text).refused(word)


@pytest.mark.parametrize("name", [*oracle.TUNED, "leaky_relu:alpha=0.2", "hard_sigmoid:slope=0.2"])
def test_identify_tells_every_function_in_float32(cli, name):
    save_pairs(XS, oracle.true_values(name, XS))
    rows = cli("identify -i pairs.npy -f json").rows
    assert [row["function"] for row in rows if row["fits"] == "yes"] == [
        name.replace("celu", "elu")
    ]
    assert len({row["function"] for row in rows}) == len(rows)


@pytest.mark.parametrize("spelling", ["%.9g", "%.4f", "%.6g"])
def test_identify_reads_the_precision_from_the_digits(cli, spelling):
    np.savetxt("pairs.txt", np.stack([XS, oracle.true_values("gelu_tanh", XS)], axis=1), spelling)
    result = cli("identify -i pairs.txt -f json")
    assert "fits gelu_tanh." in result.err
    assert "jax.gelu" in result.rows[0]["names"]


@pytest.mark.parametrize("name", ["silu", "gelu", "gelu_tanh"])
def test_identify_in_bfloat16(cli, name):
    x = XS.astype(ml_dtypes.bfloat16).astype(float)
    save_pairs(x, oracle.true_values(name, x).astype(ml_dtypes.bfloat16))
    assert f"fits {name}." in cli("identify -i pairs.npy").err
    np.savetxt("printed.txt", np.load("pairs.npy"), "%.4f")
    rows = cli("identify -i printed.txt -f json").rows
    assert name in [row["function"] for row in rows if row["fits"] == "yes"]


def test_identify_says_when_several_fit_and_how_to_separate_them(cli):
    note = cli("identify", stdin="1 1\n2 2\n3.5 3.5\n").succeeded().err
    assert "equally well: linear, relu" in note
    xs = [float(part.split()[0]) for part in note.split("x = ")[1:]]
    names = note.split("well: ")[1].split(". ")[0].split(", ")
    assert len({tuple(oracle.true_values(name, xs)) for name in names}) == len(names)


@pytest.mark.parametrize("y", [np.sin(XS), np.where(XS > 0, XS, 0.02 * XS)])
def test_identify_says_when_nothing_fits(cli, y):
    save_pairs(XS, y)
    assert "Nothing fits" in cli("identify -i pairs.npy").succeeded().err


def test_the_header_says_which_column_is_x(cli):
    result = cli("check relu --dtype float32 -f json", stdin="y,x\n0,-1.5\n2,2\n")
    assert result.rows[0]["max_ulp"] == 0
    cli("identify", stdin="n,x,y\n0,-1.5,0\n").refused("--column", "2 'x'")


def test_the_mean_leaves_out_rows_without_an_error_size(cli):
    text = f"2 {2 + 3 / 64}\n1 1\nnan nan\n3 inf\n"
    [row] = cli("check relu --dtype bfloat16 -f json", stdin=text).rows
    assert (row["count"], row["mean_ulp"]) == (4, 1.5)


@pytest.mark.parametrize("order", [0, 1, 2])
def test_float64_names_the_budget_of_the_reference(cli, order):
    result = cli(f"check relu --dtype float64 --order {order}", stdin="-1 0\n")
    assert f"up to {oracle.BUDGET[order]} ulp" in result.err
