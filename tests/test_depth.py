import numpy as np
import pytest

from actcli.analysis.depth import Network, backward, forward
from actcli.functions.lookup import resolve


def column(cli, line, name):
    return np.array([row[name] for row in cli(f"depth {line} -f json").succeeded().rows], float)


@pytest.mark.parametrize("name", ["tanh", "gelu", "elu"])
def test_backward_pass_against_finite_differences(name):
    f, network = resolve(name).f, Network(4, 5, 1, 0.1, "he-uniform")
    x, upstream = network.batch("input"), network.batch("gradient")
    direction = np.random.default_rng(0).normal(size=x.shape)

    def loss(inputs):
        return (list(forward(f, network, inputs))[-1][0] * upstream).sum()

    *_, first = backward(network, [slope for _, slope in forward(f, network, x)], upstream)
    measured = (loss(x + 1e-7 * direction) - loss(x - 1e-7 * direction)) / 2e-7
    assert (first @ network.weights(0).T * direction).sum() == pytest.approx(measured, rel=1e-5)


@pytest.mark.parametrize(
    ("init", "factor"),
    [
        ("xavier-normal", 0.5),
        ("xavier-uniform", 0.5),
        ("he-normal", 1),
        ("he-uniform", 1),
        ("lecun-normal", 0.5),
    ],
)
def test_relu_scales_its_mean_square_as_theory_says(cli, init, factor):
    line = f"relu --init {init} --layers 13 --width 400"
    rms, gradient = column(cli, line, "rms"), column(cli, line, "grad_rms")
    assert (rms[-1] / rms[0]) ** (2 / 12) == pytest.approx(factor, rel=0.1)
    assert (gradient[0] / gradient[-1]) ** (2 / 12) == pytest.approx(factor, rel=0.1)


def test_selu_normalises_itself_under_its_usual_initialisation(cli):
    assert column(cli, "selu", "rms") == pytest.approx(1, abs=0.05)


def test_textbook_failures_show(cli):
    gradient = column(cli, "sigmoid", "grad_rms")
    assert gradient[0] / gradient[-1] < 0.26**9
    assert column(cli, "relu --bias -3", "dead")[-1] == 1
    assert column(cli, "leaky_relu --bias -3", "dead").max() == 0
    assert column(cli, "tanh --bias 6", "saturated")[0] > 0.99


def test_rows_are_ordered_and_seeded(cli):
    line = "depth relu tanh --layers 2 --width 8 -f json"
    rows = cli(line).rows
    assert [(row["function"], row["layer"]) for row in rows] == [
        (name, layer) for name in ("relu", "tanh") for layer in (1, 2)
    ]
    assert rows == cli(line).rows != cli(line, "--seed", 1).rows


def test_an_explosion_is_reported_without_warnings(cli):
    result = cli("depth exponential relu2 --layers 20 --width 32 --plot out.png -f json")
    assert result.succeeded().rows[-1]["rms"] == "inf"
    assert "exploded" in result.err
    assert all(line.startswith("actcli: note:") for line in result.err.splitlines())


@pytest.mark.parametrize("size", ["--layers 100000", "--width 100000", "--width 4000 --layers 50"])
def test_limits(cli, size):
    cli(f"depth relu {size}").refused("limit")


def test_every_part_of_a_narrow_table_names_the_layer(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    lines = cli("depth sigmoid relu --layers 2 -f table").out.splitlines()
    headers = [line.split()[:2] for line in lines if line.startswith("function")]
    assert len(headers) > 1
    assert headers == [["function", "layer"]] * len(headers)


def test_dead_counts_units_and_not_inputs(cli):
    # A lone unit is off for half of the inputs, and alive through the others.
    assert column(cli, "relu --layers 1 --width 1", "dead") == [0]


def test_an_explosion_is_placed_in_the_first_layer_that_overflows(cli):
    result = cli("depth relu2 --layers 20 --width 8 -f json")
    first, *later = (row["layer"] for row in result.rows if row["rms"] == "inf")
    assert later
    assert f"in layer {first}." in result.err
