import csv
import json
import math
from pathlib import Path

import mpmath as mp
import numpy as np
import oracle
import pytest

inf = math.inf


def true_softmax(logits, temperature=1):
    weights = [mp.exp((mp.mpf(x) - max(logits)) / temperature) for x in logits]
    total = mp.fsum(weights)
    return [weight / total for weight in weights]


@pytest.fixture(autouse=True)
def _many_bits():
    with mp.workprec(1500):
        yield


@pytest.mark.parametrize("temperature", [1, 0.7, 3])
@pytest.mark.parametrize("spread", [1e-9, 1, 30, 300])
def test_within_8_ulp_per_entry(cli, spread, temperature):
    logits = np.random.default_rng(5).normal(size=(25, 6)) * spread + 17.3
    np.save("logits.npy", logits)
    line = f"softmax -i logits.npy --temperature {temperature}"
    for row, shares, logs in zip(logits, cli(line).matrix, cli(line, "--log").matrix, strict=True):
        for share, log, true in zip(shares, logs, true_softmax(row, temperature), strict=True):
            assert oracle.ulps(share, true) <= 8
            assert oracle.ulps(log, mp.log(true)) <= 8


def test_many_subnormal_terms_add_up(cli):
    logits = [0] + [-742.5] * 2000
    assert (
        oracle.ulps(cli("softmax --log", *logits).values[0], mp.log(true_softmax(logits)[0])) <= 8
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("1.2 -0.5 2.3 0.2 --digits 6", [0.219552, 0.0401085, 0.659571, 0.0807687]),
        ("1000 1000 -inf", [0.5, 0.5, 0]),
        ("inf 0 inf", [0.5, 0, 0.5]),
        ("1e308 -1e308", [1, 0]),
        ("1e308 -1e308 --log -T 4", [0, -5e307]),
        ("--log -1e18 -1e18", [-math.log(2)] * 2),
        ("--log 5 -inf", [0, -inf]),
        ("-T 0 1 2 2", [0, 0.5, 0.5]),
        ("-T 1e-320 1 2", [0, 1]),
        ("-T 0.5 --top-p 0.8 3 2 1", [1, 0, 0]),
        ("--top-k 1 2 2 1", [0.5, 0.5, 0]),
        ("--top-k 9 1 1", [0.5, 0.5]),
        ("--top-p 0.1 2 2 1", [0.5, 0.5, 0]),
        (f"--top-p 0.8 {math.log(0.5)} {math.log(0.3)} {math.log(0.2)}", [0.625, 0.375, 0]),
        (f"--min-p 0.6 {math.log(0.5)} {math.log(0.3)} {math.log(0.2)}", [0.625, 0.375, 0]),
        # Top-p sees the mass after top-k: 4/7 of it, not 4/10.
        (
            f"--top-k 2 --top-p 0.55 {' '.join(str(math.log(n)) for n in (4, 3, 2, 1))}",
            [1, 0, 0, 0],
        ),
    ],
)
def test_limits_and_filters(cli, line, expected):
    assert cli(f"softmax {line}").values == pytest.approx(expected, rel=1e-15, abs=0)


def test_rows_of_a_matrix_and_a_column(cli):
    assert cli("softmax", stdin="1 1\n0 -inf\n").out == "0.5\t0.5\n1.0\t0.0\n"
    assert cli("softmax", stdin="1\n1\n").out == "0.5\n0.5\n"
    assert cli("softmax -f json", stdin="cat,dog\n1,1\n").rows == [{"cat": 0.5, "dog": 0.5}]


@pytest.mark.parametrize("logits", [[1.2, -0.5, 2.3], [0, 50, -3]])
def test_jacobian_and_loss(cli, logits):
    p, indices = true_softmax(logits, 2), range(3)
    jacobian = cli("softmax --jacobian -T 2", *logits).matrix
    of_log = cli("softmax --jacobian --log -T 2", *logits).matrix
    rows = cli("softmax -T 2 --labels a,b,c --target b -f json", *logits).rows
    for i in indices:
        for j in indices:
            assert oracle.ulps(jacobian[i, j], p[i] * ((i == j) - p[j]) / 2) <= 8
            assert oracle.ulps(of_log[i, j], ((i == j) - p[j]) / 2) <= 8
        assert list(rows[i]) == ["class", "probability", "loss", "gradient"]
        assert oracle.ulps(rows[i]["loss"], -mp.log(p[1]) * (i == 1)) <= 8
        assert oracle.ulps(rows[i]["gradient"], (p[i] - (i == 1)) / 2) <= 8


def test_the_table(cli):
    out = cli("softmax 1 1 --labels cat,dog -f table").out
    assert out.count("█") == 30
    assert f"log-sum-exp {1 + math.log(2):.6g}" in out
    assert f"{math.log(2):.6g} nats" in out


def test_many_classes_show_the_top_and_the_rest(cli):
    logits = np.zeros((1, 256_000))
    logits[0, 1234] = math.log(255_999)
    np.save("logits.npy", logits)
    lines = cli("softmax -i logits.npy -f table").succeeded().out.splitlines()
    assert lines[2].split()[:3] == ["1234", "12.4529", "0.5"]
    assert f"remaining mass of {0.5 - 19 / 511_998:.6g}" in " ".join(lines)


@pytest.mark.parametrize(
    ("line", "text", "words"),
    [
        ("", "1 2\n-inf -inf\n", ["row 2", "-inf"]),
        ("", "1 2\n3 4\n5 nan\n", ["row 3", "nan"]),
        ("", "", ["no numbers"]),
        ("1 2 -T -1", "", ["--temperature"]),
        ("1 2 --top-k -1", "", ["--top-k"]),
        ("--target 0,1,1", "1 2\n3 4\n", ["3 targets", "2 rows"]),
        ("--target 0,1", "1 2\n3 4\n5 6\n", ["2 targets", "3 rows"]),
        ("1 2 --loss", "", ["--target"]),
        ("1 2 --axis 1", "", ["--axis"]),
        ("-T 1,2", "1 2\n3 4\n", ["one vector"]),
        ("1 2 --top-p 1.5", "", ["--top-p"]),
        ("1 2 --min-p nan", "", ["--min-p"]),
        ("1 2 --labels a", "", ["1 class", "2 logits"]),
        ("1 2 --target 2", "", ["0 to 1"]),
        ("1 2 --labels cat,dog --target dgo", "", ["'dog'"]),
        ("--jacobian", "1\n" * 5000, ["4,096"]),
        ("--jacobian", "1 2\n3 4\n", ["one vector"]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refuses(cli, line, text, words):
    cli(f"softmax {line}", stdin=text).refused(*words)


@pytest.mark.parametrize("columns", ["20", "40", "80", "200"])
def test_a_table_whose_bars_are_all_empty(cli, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", columns)
    assert " 0.0001\n" in cli("softmax -f table", stdin="0\n" * 10_000).succeeded().out


@pytest.mark.parametrize("more", ["", "-f table", "--log", "--jacobian", "--target 0"])
def test_a_temperature_of_minus_zero_is_zero(cli, more):
    assert cli(f"softmax 1 2 3 -T -0 {more}") == cli(f"softmax 1 2 3 -T 0 {more}").succeeded()


@pytest.mark.parametrize(
    "more", ["-T 0.5 1 2", "-T0.5 -1", "--temperature=2 [1,2]", "--log --target 0 0 1"]
)
def test_numbers_after_an_option_are_not_taken_as_more_logits(cli, more):
    cli(f"softmax 1 2 3 {more}").refused("takes one value")


@pytest.mark.parametrize(
    "line", ["-T 2 1 2 3", "1 -T 2 -- 2 3", "1 -f plain 2 3 -T 2", "-T 2 --top-k 3 1 2 3"]
)
def test_options_may_stand_among_the_logits(cli, line):
    assert cli(f"softmax {line}").values == cli("softmax 1 2 3 -T 2").values


BATCH = np.random.default_rng(2).normal(size=(3, 4, 5)) * 3


def true_along(logits, axis):
    return np.apply_along_axis(lambda row: np.array(true_softmax(row), float), axis, logits)


@pytest.mark.parametrize("axis", [0, 1, 2, -2])
def test_any_axis(cli, axis):
    np.save("batch.npy", BATCH)
    cli(f"softmax -i batch.npy --axis {axis} -o out.npy").succeeded()
    assert np.load("out.npy") == pytest.approx(true_along(BATCH, axis), rel=1e-14)
    rows = cli("softmax --axis 0 -f json", stdin="a,b\n1,0\n1,-inf\n").rows
    assert rows == [{"a": 0.5, "b": 1}, {"a": 0.5, "b": 0}]


@pytest.mark.parametrize("axis", [1, 2])
def test_the_mean_loss_of_a_batch(cli, axis):
    shares = np.moveaxis(true_along(BATCH, axis), axis, -1)
    targets = np.random.default_rng(0).integers(4, size=shares.shape[:2])
    np.savez("batch.npz", logits=BATCH, targets=targets)
    loss = -np.log(np.take_along_axis(shares, targets[..., None], 2)).mean()
    line = f"softmax -i batch.npz:logits --axis {axis}"
    assert cli(line, "--loss", "--targets-file", "batch.npz:targets").values == pytest.approx(
        [loss]
    )
    out = cli(line, "-f", "table", "--target", ",".join(map(str, targets.flat))).succeeded().out
    right = (shares.argmax(axis=2) == targets).sum()
    assert out.splitlines()[-2] == f"mean loss {loss:.6g}"
    assert out.endswith(f"({right} of {targets.size} rows)\n")


def test_a_target_among_many_classes_is_shown(cli):
    np.save("logits.npy", -np.arange(50_257) / 100)
    lines = cli("softmax -i logits.npy --target 30000 -f table").succeeded().out.splitlines()
    loss = 300 + math.log(1 / -math.expm1(-0.01))
    assert lines[22].split()[::2][:2] == ["30000", f"{loss:.6g}"]
    assert f"mean loss {loss:.6g}" in lines


TOKENS = [
    "0",
    '"',
    "[CLS]",
    "#",
    "##ing",
    "\n",
    "a\n\n b ",
    "\0",
    " the",
    ",",
    "[bold]",
    "NA",
    "{",
    " ",
]


@pytest.mark.parametrize("form", ["csv", "object", "list", "vocabulary"])
def test_real_tokens_load_and_stay_text(cli, form):
    logits = [n / 4 for n in range(len(TOKENS))]
    with open("in.csv", "w", newline="") as file:
        csv.writer(file).writerows([("token", "logit"), *zip(TOKENS, logits, strict=True)])
    Path("in.json").write_text(json.dumps(dict(zip(TOKENS, logits, strict=True))))
    vocabulary = {token: TOKENS.index(token) for token in sorted(TOKENS)}
    Path("labels.json").write_text(json.dumps(TOKENS if form == "list" else vocabulary))
    source = {"csv": ["-i", "in.csv"], "object": ["-i", "in.json"]}.get(form)
    source = source or [*logits, "--labels-file", "labels.json"]
    rows = cli("softmax -f json", *source).succeeded().rows
    assert [(row["class"], row["logit"]) for row in rows] == list(zip(TOKENS, logits, strict=True))
    table = cli("softmax -f table", *source).succeeded().out
    assert all(text in table for text in ("[bold]", "' the'", "\\x00"))


def test_labels_from_lines_or_a_text_column(cli):
    Path("vocab.txt").write_text("[PAD]\n2\n")
    rows = cli("softmax 1 2 3 --labels-file vocab.txt -f json").rows
    assert [row["class"] for row in rows] == ["[PAD]", "2", "2"]  # the last is past the end
    cli("softmax 1 --labels-file vocab.txt").refused("2 classes")
    Path("vocab.txt").write_text("a\n0\n")
    cli("softmax 1 2 --labels-file vocab.txt --target 0").refused("index=0", "label=0")
    rows = cli("softmax -f json", stdin="1.5\tcat\n1.5\tdog\n").rows
    assert [(row["class"], row["probability"]) for row in rows] == [("cat", 0.5), ("dog", 0.5)]


def test_a_filter_lists_what_it_kept(cli):
    lines = cli("softmax --top-k 2 -f table", *np.log([1, 4, 2, 3])).out.splitlines()
    assert [line.split()[0] for line in lines[2:4]] == ["1", "3"]
    assert lines[4] == "Kept 2 of 4 classes, which held 0.7 of the mass."


@pytest.mark.parametrize(
    ("options", "weights"),
    [
        ("--top-k 0", [4, 3, 2, 1]),
        ("-T 0.5 --top-p 0.8", [16, 9, 0, 0]),
        ("-T 0.5 --top-p 0.8 --sampler llama.cpp", [16, 9, 4, 0]),
        ("--min-p 0.6 --top-p 0.55", [4, 3, 0, 0]),
        ("--min-p 0.6 --top-p 0.55 --sampler vllm", [4, 0, 0, 0]),
    ],
)
def test_each_samplers_order(cli, options, weights):
    shares = cli(f"softmax {options} --", *np.log([4, 3, 2, 1])).values
    assert shares == pytest.approx(np.array(weights) / sum(weights))


def test_temperatures_side_by_side(cli):
    rows = cli(f"softmax 0 {math.log(3)} -T 1/2,1 -f json --plot bars.png").succeeded().rows
    assert (rows[0]["T=0.5"], rows[0]["T=1"]) == pytest.approx((0.1, 0.25))


def test_one_hot_targets_are_their_indices_and_other_counts_print_nothing(cli):
    Path("z.csv").write_text("2,1,0\n1,3,0\n")
    Path("hot.csv").write_text("1,0,0\n0,0,1\n")
    Path("more.csv").write_text("1,1,0\n0,0,1\n")
    due = cli("softmax -i z.csv --target 0,2").succeeded().out
    assert cli("softmax -i z.csv --targets-file hot.csv").out == due
    assert not cli("softmax -i z.csv --targets-file more.csv").refused("6 targets").out


def test_transposed_targets_are_refused(cli):
    np.savez("d.npz", z=np.zeros((4, 5, 6)), right=np.ones((4, 6)), turned=np.ones((6, 4)))
    line = "softmax -i d.npz:z --axis 1 --loss --targets-file d.npz:"
    assert cli(line + "right").values == pytest.approx([math.log(5)], rel=1e-15)
    cli(line + "turned").refused("shape")
