"""Seeded property tests over whatever comes in."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from actcli.readers import stream

PIECES = [*"0123456789,;.\t \n\n\n\r\"'#[]{}()|-+e:=x−", "1.5", "nan", "inf", "NA", "true", "..."]
PIECES += ["\ufeff", "\x0b", "\x1c", "\u2028", "é", "array(", '"x":', "#N/A", "[1] ", "0,1\n"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
MATRICES = st.integers(1, 4).flatmap(
    lambda width: st.lists(
        st.lists(st.floats(), min_size=width, max_size=width), min_size=1, max_size=6
    )
)
NUMBERS = ["0", "1", "-1", "2", "0.5", "1e308", "-1e308", "1e-320", "nan", "-inf", "1,5", "x", ""]
FUNCTIONS = ["relu", "exp", "gelu", "silu:beta=1e50", "celu:alpha=1e-50", "step", "jax.gelu"]
FUNCTIONS += ["hard_sigmoid:slope=1e-50", "threshold:theta=-1e50", "elu:", ".", "a.b", "\udcff"]
FUNCTIONS += ["elu(2)", "(", "gelu:a=tanh"]
OPTIONS = {
    "eval": "--digits --column --decimal --delimiter --skip-rows --dtype=float16",
    "grad": "--order --wrt --side=left --dtype=float8_e4m3fn",
    "table": "--from --to --step --points --at --order --every --dtype=float8_e5m2",
    "plot --terminal": "--from --to --mark --order --title --grid",
    "softmax": "-T --top-k --top-p --min-p --labels --target --jacobian --log --dtype=float16",
    "diff": "--from --to --order --tolerance",
    "info": "--digits",
    "list": "--digits",
    "depth --width 3": "--layers --bias --seed",
    "check": "--dtype=float16 --dtype=float64 --order --max-ulp",
    "stats": "--column",
    "solve": "--from --to",
    "identify": "--dtype=float16 --column",
}


def assert_answer_or_clear_error(result):
    if result.status == 2:
        result.refused()
    else:
        assert result.status in (0, 1)
        assert result.out
        assert all(line.startswith("actcli: note: ") for line in result.err.splitlines())


@given(
    st.one_of(TEXTS, st.binary(max_size=20)),
    st.sampled_from(["", "-c 1", "-c 2", "--decimal ,", "--header", "--no-comments"]),
    st.integers(1, 9),
)
def test_any_text_gives_one_outcome_wherever_blocks_split(cli, data, options, chunk_bytes):
    whole = cli(f"eval linear {options}", stdin=data)
    assert_answer_or_clear_error(whole)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "CHUNK_BYTES", chunk_bytes)
        split = cli(f"eval linear {options}", stdin=data)
    assert split.status == whole.status
    assert whole.status or split == whole


@given(TEXTS)
def test_any_text_as_an_argument(cli, text):
    assert_answer_or_clear_error(cli("eval linear", text))


@given(st.data())
def test_any_command_line(cli, data):
    command = data.draw(st.sampled_from(sorted(OPTIONS)))
    count = {"softmax": 0, "identify": 0, "diff": 2}.get(command, 1)
    words = [data.draw(st.sampled_from(FUNCTIONS)) for _ in range(count)]
    number = st.sampled_from(NUMBERS)
    for option in data.draw(st.lists(st.sampled_from(OPTIONS[command].split()), max_size=3)):
        takes_none = re.search("=|every|grid|jacobian|log", option)
        words += [option] if takes_none else [option, data.draw(number)]
    if "plot" not in command:
        words += ["-f", data.draw(st.sampled_from(["table", "plain", "json", "csv", "markdown"]))]
    text = (
        " ".join(data.draw(number) for _ in range(2))
        + "\n"
        + data.draw(st.sampled_from(["", "1 2\n"]))
    )
    assert_answer_or_clear_error(cli(command, *words, stdin=text))


@given(
    st.sampled_from([(1, 1), (300, 1), (1, 300), (3000, 1), (250, 2), (2, 30), (3, 130)]),
    st.sampled_from([0, 1, 1e-300, 1e5, 1e300]),
    st.sampled_from(
        [
            *("eval exp", "grad relu --dtype float16", "table all -d -i -", "identify"),
            *("softmax", "softmax --log --dtype bfloat16", "softmax --target 0 --top-k 3"),
            *("softmax -T 0", "check tanh --dtype float32"),
        ]
    ),
    st.sampled_from(["table", "table", "markdown", "json"]),
    st.sampled_from(["1", "25", "40", "80", "300"]),
)
@settings(max_examples=60)
def test_any_shape_at_any_width(cli, shape, scale, line, form, columns):
    rows = np.random.default_rng(0).normal(size=shape) * scale
    text = "\n".join(" ".join(map(repr, row)) for row in rows.tolist())
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COLUMNS", columns)
        assert_answer_or_clear_error(cli(f"{line} -f {form}", stdin=text))


@given(MATRICES, st.sampled_from(["txt", "csv", "json", "npy"]))
def test_what_is_written_reads_back_exactly(cli, matrix, suffix):
    values = np.array(matrix)
    np.save("in.npy", values)
    cli(f"eval linear -i in.npy -o out.{suffix}").succeeded()
    read = cli(f"eval linear -i out.{suffix}").matrix
    assert_array_equal(read[:, -values.shape[1] :], values, strict=True)


@given(
    MATRICES,
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("   ", "."), (", ", ".")]),
    st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["%r", '"%r"', "%.17e", "%+.17e"]),
    st.sampled_from(["", "Die Größen", "# note"]),
    st.integers(1, 40),
)
def test_any_dialect_gives_the_clean_result(
    cli, matrix, marks, ending, encoding, form, title, chunk
):
    delimiter, decimal = marks if len(matrix[0]) > 1 else (" ", ".")
    assume(title != "Die Größen" or delimiter.strip(" ") or len(matrix[0]) != 2)  # as wide as a row
    rows = [[(form % value).replace(".", decimal) for value in row] for row in matrix]
    lines = [title, *map(delimiter.join, ["abcd"[: len(matrix[0])], *rows])]
    Path("in.csv").write_bytes(ending.join(lines).encode(encoding))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream, "CHUNK_BYTES", chunk)
        assert_array_equal(cli("eval linear -i in.csv").matrix, np.array(matrix), strict=True)


@given(
    st.lists(st.floats() | st.decimals(-999, 999, places=4).map(float), min_size=1),
    st.integers(1, 17),
)
def test_digits_are_those_of_printf(cli, values, digits):
    np.save("in.npy", np.array([*values, 999999.5, 0.00010000001, 99.99999, 0.125]))
    expected = [f"{value + 0.0:.{digits}g}" for value in np.load("in.npy").tolist()]
    assert cli(f"eval linear -i in.npy --digits {digits}").out.split() == expected
