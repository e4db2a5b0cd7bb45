"""Generated tables with a known answer: that answer or a clear refusal, however the bytes come."""

import csv
import io
import math
import os
import random
import threading
import time
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from actcli.cli.app import run
from actcli.readers import stream

LABELS = {
    "words": ["cat", "golden retriever", "Größe", "a, b", "x;y", 'say "hi"', "item #2", "a|b"],
    "numbers": ["7", "13", "2.5", "-1", "2024"],
    "mixed": ["7B", "2024-01-05", "v1.2", "50%", "run 3", "NA", "", "true", "[CLS]", "{a}"],
}
TITLES = ["Results", "Layer 3 outputs", "Exported 2024-01-05 by the lab", "# a comment", ""]
BAD_CELLS = ["oops", "1.2x", "O.5", "?", "-", "1..5", "true", "about 1.5", "1e", "--", "…"]


class Table(NamedTuple):
    text: str
    options: list
    answer: np.ndarray


def table(seed, bad=None):
    """With `bad`, one picked cell is that text."""
    rng = random.Random(seed)
    delimiter = rng.choice(",,;\t| ")
    decimal = rng.choice(".,") if delimiter in ";\t" else "."
    kinds = [True] * rng.randint(1, 3) + [False] * rng.choice([0, 0, 1, 2])
    rng.shuffle(kinds)
    picks = [index for index, is_picked in enumerate(kinds) if is_picked]
    has_header, height = rng.random() < 0.7, rng.choice([1, 2, 5, 12, 260])
    decimal = decimal if len(kinds) > 1 else "."

    def number():
        if rng.random() < 0.05:
            return math.nan
        return rng.choice([rng.randint(-9, 99), round(rng.gauss(0, 3), 2), rng.gauss(0, 1)])

    answer = [[number() for _ in picks] for _ in range(height)]
    change, before, after = rng.randint(0, height), *rng.choices(list(LABELS), k=2)
    rows = []
    for position, values in enumerate(answer):
        cells = iter("NA" if v != v else repr(v).replace(".", decimal) for v in values)
        labels = LABELS[before if position < change else after]
        labels = [text or "e" for text in labels] if delimiter == " " else labels
        rows.append([next(cells) if is_picked else rng.choice(labels) for is_picked in kinds])
    if bad:
        # A first row of nothing but words is a header: no reader can know better.
        first = int(not has_header and len(picks) == 1 and bad == "oops")
        if first >= height:
            return table(seed + 10**9, bad)
        rows[rng.choice([first, rng.randrange(first, height)])][rng.choice(picks)] = bad

    text = io.StringIO()
    if has_header:
        for title in rng.sample(TITLES, rng.choice([0, 0, 0, 1, 2])):
            padding = delimiter * (len(kinds) - 1) if delimiter in ",;" and seed % 2 else ""
            text.write(title + padding + "\n")
    writer = csv.writer(text, delimiter=delimiter, lineterminator=rng.choice(["\n", "\r\n"]))
    writer.writerows([["alpha", "beta", "gamma", "delta", "eps"][: len(kinds)]] * has_header + rows)
    by_name = has_header and rng.random() < 0.5
    choices = [["alpha", "beta", "gamma", "delta", "eps"][n] if by_name else n + 1 for n in picks]
    options = ["-c", ",".join(map(str, choices))] if len(picks) < len(kinds) else []
    return Table(text.getvalue(), options, np.array(answer, float))


def test_the_answer_or_a_rare_refusal_that_names_an_option(cli):
    refused = []
    for seed in range(600):
        text, options, answer = table(seed)
        result = cli("eval linear", *options, stdin=text)
        if result.status:
            refused.append(result.refused("line", " --").err)
        else:
            assert_array_equal(result.matrix, answer, strict=True, err_msg=text[:300])
    assert len(refused) < 24, refused


@pytest.mark.parametrize("bad", BAD_CELLS)
def test_a_bad_cell_in_any_row_is_refused(cli, bad):
    for seed in range(70):
        text, options, _ = table(seed, bad)
        result = cli("eval linear", *options, stdin=text)
        assert result.status == 2, (options, text[:300])
        result.refused("line")


@given(st.integers(0, 10**6), st.sampled_from([None, None, *BAD_CELLS]), st.randoms())
def test_any_chunks_and_pauses_give_the_files_result(cli, seed, bad, rng):
    text, options, _ = table(seed, bad)
    lines = text.splitlines(keepends=True)[:30]
    for extra in rng.sample(["\n", "# note\n", "#1,2\n", '"\n', "1 2 3 4 5 6\n"], seed % 3):
        lines.insert(rng.randint(0, len(lines)), extra)
    data = "".join(lines).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))

    def trickle(self):
        left = self.read(10**6)
        while left:
            size = rng.choice([1, 3, 20])
            yield from (left[:size], b"")
            left = left[size:]

    whole = cli("eval linear -o whole.txt", *options, stdin=data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stream.Stream, "chunks", trickle)
        assert cli("eval linear -o slow.txt", *options, stdin=data) == whole
    if not whole.status:
        with open("whole.txt") as first, open("slow.txt") as second:
            assert first.read() == second.read()


@pytest.mark.parametrize(
    ("pieces", "expected"),
    [
        ([b"", b"1\n", b"2\n"], "1.0\n2.0\n"),
        ([b"1,2\n", b"3,-4\n"], "1.0\t2.0\n3.0\t-4.0\n"),
        ([b"[1, 2]\n", b"[3, 4]\n"], "1.0\t2.0\n3.0\t4.0\n"),
    ],
)
def test_a_slow_pipe_that_does_not_block(capfd, pieces, expected):
    receiving, sending = os.pipe()
    os.set_blocking(receiving, False)

    def send():
        for piece in pieces:
            os.write(sending, piece)
            time.sleep(0.25)
        os.close(sending)

    saved, sender = os.dup(0), threading.Thread(target=send)
    os.dup2(receiving, 0)
    sender.start()
    try:
        assert run(["eval", "linear"]) == 0
    finally:
        sender.join()
        os.dup2(saved, 0)
        os.close(saved)
        os.close(receiving)
    assert capfd.readouterr().out == expected
