"""Names, parameters, kinks and bad usage, through eval and grad."""

import math

import oracle
import pytest

from actcli.functions.lookup import resolve

inf, nan = math.inf, math.nan


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("eval relu -- -1 0 2", [0, 0, 2]),
        ("eval relu -inf inf -.5 -1e-3 −2 +3", [0, inf, 0, 0, 0, 3]),
        ("eval leaky_relu:alpha=2 -1 1", [-2, 1]),
        ("eval linear '[1.2, -0.5, 2.3]'", [1.2, -0.5, 2.3]),
        ("eval linear [1.2, -0.5, 2.3]", [1.2, -0.5, 2.3]),
        ("eval linear [1,5]", [1, 5]),
        ("eval linear 1,2,3", [1, 2, 3]),
        ("eval linear 1, 5", [1, 5]),
        ("eval linear -1,-5 2", [-1, -5, 2]),
        ("eval linear 1.5,2", [1.5, 2]),
        ("eval linear '1; 2;3'", [1, 2, 3]),
        ("eval linear '(1, -2)'", [1, -2]),
        ("eval linear 'tensor([1., 2.], grad_fn=<AddBackward0>)'", [1, 2]),
        ("eval linear 1,5 -2,25 --decimal ,", [1.5, -2.25]),
        ("eval linear 1,5 --decimal .", [1, 5]),
        ("eval linear 1,5 --delimiter ,", [1, 5]),
        ("eval --digits 2 sigmoid -- -1 -f plain", [0.27]),
        ("eval sigmoid 1 --digits=2 -fplain", [0.73]),
        ("grad leaky_relu:alpha=0.2 -3 0 3", [0.2, 0.2, 1]),
        ("grad relu 0 --side left", [0]),
        ("grad relu 0 1 -1 --side right", [1, 1, 0]),
        ("grad hard_swish -3 3", [0, 1]),
        ("grad hard_swish -3 3 --side left", [0, 1.5]),
        ("grad hard_swish -3 3 --side right", [-0.5, 1]),
        ("grad hard_sigmoid:slope=0.2 -2.5 2.5 --side left", [0, 0.2]),
        ("grad step 0 --side right", [0]),
        ("grad softsign 0 --order 2", [2]),
        ("grad softsign 0 --order 2 --side right", [-2]),
        ("grad prelu -3 0 2 --wrt alpha", [-3, 0, 0]),
        ("grad jax.leaky_relu 0", [1]),
        ("grad torch.leaky_relu 0", [0.01]),
        ("grad jax.hard_tanh -1 1", [1, 1]),
        ("grad jax.sparse_sigmoid -1 0 1 2", [0.25, 0.5, 0.25, 0]),
        ("eval squareplus:b=0 -1 0 1", [0, 0, 1]),
        ("eval soft_shrink:lambda=0 -1 0 1", [-1, 0, 1]),
    ],
)
def test_exact_results(cli, line, expected):
    result = cli(line)
    assert result.values == expected
    assert not result.err


@pytest.mark.parametrize(
    ("name", "x", "order"),
    [("sigmoid", 37, 1), ("gelu", -10, 0), ("softplus", 21, 0), ("log_sigmoid", 40, 2)],
)
def test_the_command_keeps_every_digit(cli, name, x, order):
    [value] = cli(f"grad {name} {x} --order {order}" if order else f"eval {name} {x}").values
    assert oracle.ulps(value, oracle.truth(name, x)[order]) <= oracle.BUDGET[order]


@pytest.mark.parametrize(
    ("typed", "spelling"),
    [
        ("LeakyReLU", "leaky_relu"),
        ("hardswish", "hard_swish"),
        ("Hard-Tanh:MIN=-2:max=2", "hard_tanh:min=-2:max=2"),
        ("swish:beta=1", "silu"),
        ("jax.gelu", "gelu_tanh"),
        ("torch.nn.functional.gelu", "gelu"),
        ("torch.Hardsigmoid", "hard_sigmoid"),
        ("onnx.HardSigmoid", "hard_sigmoid:slope=0.2"),
        ("keras.leaky_relu", "leaky_relu:alpha=0.2"),
        ("keras.layers.LeakyReLU", "leaky_relu:alpha=0.3"),
        ("keras.leaky_relu:alpha=0.5", "leaky_relu:alpha=0.5"),
        ("hf.gelu_new", "gelu_tanh"),
        ("hf.gelu_python", "gelu"),
        ("jax.soft_sign", "softsign"),
    ],
)
def test_names(typed, spelling):
    assert resolve(typed).spelling == spelling


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("eval sigmod 1", ["'sigmod'", "'sigmoid'"]),
        ("eval gelu_new 1", ["hf.gelu_new"]),
        ("eval softmax 1 2", ["actcli softmax"]),
        ("table torch.log_softmax", ["actcli softmax --log"]),
        ("eval torch.softmin 1", ["does not have"]),
        ("eval jax.gleu 1", ["'jax.g"]),
        ("eval troch.relu 1", ["'torch'"]),
        ("eval elu:alpah=2 1", ["'alpha'"]),
        ("eval elu:2 1", ["elu:alpha=2"]),
        ("eval relu:alpha=2 1", ["no parameters"]),
        ("eval elu:alpha=1:alpha=2 1", ["twice"]),
        ("eval elu:alpha=nan 1", ["finite"]),
        ("eval elu:alpha=1/0 1", ["finite"]),
        ("eval elu:alpha=1e300 1", ["1e50"]),
        ("eval celu:alpha=0 1", ["positive"]),
        ("eval softplus:beta=0 1", ["positive"]),
        ("eval hard_tanh:min=2 1", ["min", "max"]),
        ("eval rrelu:lower=0.5 1", ["lower", "upper"]),
        ("eval soft_shrink:lambda=-1 1", ["0 or more"]),
        ("eval leaky_relu --alpha 0.2 1", ["leaky_relu:alpha=0.2"]),
        ("eval elu --alpha=2 1", [" elu:alpha=2"]),
        ("eval relu 1 --fromat csv", ["--fromat", "--format"]),
        ("eval relu -q", ["no such option"]),
        ("eval relu 1 -f", ["needs a value"]),
        ("eval relu 1 -f xml", ["xml"]),
        ("eval relu 1 2x", ["value 2", "'2x'"]),
        ("eval relu 1_000", ["'1_000'"]),
        ("eval relu 1+1", ["'1+1'"]),
        ("eval relu true", ["'true'"]),
        ("eval relu 1 ''", ["value 2 is empty"]),
        ("eval relu 1,5", ["--decimal", "--delimiter"]),
        ("eval relu 1,000,000", ["one number or several"]),
        ("eval relu '1,5, 2,5'", ["one number or several"]),
        ("eval relu 1,000 --decimal .", ["--delimiter space"]),
        ("eval relu '1 2;3'", ["differ in length"]),
        ("eval 'leaky_relu(0.2)' 1", ["leaky_relu:alpha=0.2"]),
        ("eval leaky_relu:negative_slope=0.2 1", ["'negative_slope'", "negative_slope=0.2"]),
        ("eval gelu:approximate=tanh 1", ["approximate=tanh"]),
        ("table relu 1 2", ["--at"]),
        ("eval relu 1,,2", ["nothing between"]),
        ("eval relu '[1, 2, ..., 9]'", ["cut short"]),
        ("eval relu 1 -i data.txt", ["not both"]),
        ("eval", ["FN"]),
        ("grad relu 1 --order 3", ["--order"]),
        ("grad relu 1 --wrt alpha", ["no parameter"]),
        ("grad prelu 1 --wrt beta", ["only alpha"]),
        ("evl relu 1", ["'eval'"]),
        ("relu 1", ["actcli eval relu"]),
    ],
)
def test_bad_usage(cli, line, words):
    assert not cli(line).refused(*words).out


@pytest.mark.parametrize("rows", ["'1,2,3;4,5,6'", "'[1 2 3; 4 5 6]'", "[1,2,3] [4,5,6]"])
def test_pasted_rows_stay_rows(cli, rows):
    assert cli(f"eval linear {rows}").matrix.tolist() == [[1, 2, 3], [4, 5, 6]]


@pytest.mark.parametrize(
    ("line", "word"),
    [
        ("check relu -i bad.txt -i good.txt", "-i is given twice"),
        ("eval relu 1 -fcsv --format=json", "once as -f"),
        ("plot relu -do a.png -o b.png", "-o is given twice"),
        ("eval relu --header --no-header", "contradict"),
        ("table relu --derivative=no", "takes no value"),
    ],
)
def test_no_option_is_dropped(cli, line, word):
    cli(line).refused(word)


def test_what_may_be_repeated(cli):
    repeated = cli("table relu --at 1 --at=2 3 -d --derivative")
    assert repeated == cli("table relu --at 1 2 3 -d").succeeded()
    assert cli("eval relu -c 3 --column 1", stdin="1 2 3\n4 5 6\n").values == [3, 1, 6, 4]
