"""The reports of eval, grad and table: x beside functions or their derivatives."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from actcli.common import BLOCK_VALUES, Array
from actcli.functions.piecewise import Piecewise, Side
from actcli.numerics.number_types import NumberType
from actcli.readers.numbers import Numbers
from actcli.reports.report import Bare, Batch, Column, Report, Screen, Table, View, objects

# Values in an input of known length; text, whose length is not known, never reaches it.
_WORTH_THREADS = 1_000_000


class Quantity(NamedTuple):
    label: str
    f: Piecewise
    order: int = 0
    side: Side | None = None
    heading: str | None = None

    @property
    def name(self) -> str:
        return self.heading or self.label + "'" * self.order

    def true(self, x: Array) -> Array:
        return self.f(x, self.order, self.side)


def report(
    quantities: Sequence[Quantity], numbers: Numbers, precision: NumberType, bare: bool
) -> Report:
    """With `bare`, the one quantity can also be written alone, in the input's shape."""

    def results(given: Array) -> list[Array]:
        x = precision.rounded(given)
        return [x, *(precision.rounded(quantity.true(x)) for quantity in quantities)]

    def table() -> Table:
        rows = numbers.rows(BLOCK_VALUES // (1 + len(quantities)))
        if numbers.width == 1:
            names = ["x", *(quantity.name for quantity in quantities)]
        else:
            inputs = numbers.names or [f"x{n + 1}" for n in range(numbers.width)]
            names = [*inputs, *(f"{q.name}({name})" for q in quantities for name in inputs)]
        return Table(names, (results(block + 0.0) for block in rows))  # no negative zero

    def screen() -> Screen:
        return Screen(
            _numbered(numbers), lambda batch: _view(batch, quantities, numbers, precision)
        )

    def result_blocks() -> Iterator[Array]:
        if math.prod(numbers.shape) < _WORTH_THREADS:
            return (results(x)[1] for x in numbers.blocks)
        from actcli.numerics.parallel import parallel_map

        return parallel_map(lambda x: results(x)[1], numbers.blocks)

    alone = Bare(result_blocks(), numbers.shape, precision.storage)
    return Report(table, alone if bare else None, screen)


def _numbered(numbers: Numbers) -> Iterator[Batch]:
    count = 0
    for block in numbers.blocks:
        yield [np.arange(count, count + block.size), block]
        count += block.size


def _view(
    batch: Batch, quantities: Sequence[Quantity], numbers: Numbers, precision: NumberType
) -> View:
    """A line per value, also for a matrix, so that each result stands beside its x."""
    positions, given = batch
    x = precision.rounded(given)
    shown: list[tuple[str, Column]] = [("x", x)]
    if numbers.width > 1:
        rows, places = np.divmod(positions, numbers.width)
        names = objects(numbers.names[i] for i in places) if numbers.names else places + 1
        shown[:0] = [("row", rows + 1), ("column", names)]
    footnotes: dict[tuple[int, int], str] = {}
    for quantity in quantities:
        footnotes |= {(row, len(shown)): note for row, note in _breaks(quantity, x)}
        shown += rounding_columns(quantity.name, quantity.true(x), precision, given)
    return View([name for name, _ in shown], [column for _, column in shown], footnotes)


def _breaks(quantity: Quantity, x: Array) -> Iterator[tuple[int, str]]:
    from actcli.analysis.properties import describe_break

    breaks = quantity.f.breaks(max(1, quantity.order)) if quantity.heading is None else []
    for joint in quantity.f.joints:
        for row in np.flatnonzero(x == joint.x).tolist() if joint.x in breaks else ():
            yield row, f"{quantity.label} has {describe_break(quantity.f, joint)}."


def rounding_columns(
    name: str, true: Array, precision: NumberType, given: Array
) -> list[tuple[str, Column]]:
    """The result; in a narrow type also the true value, and what did not fit."""
    if not precision.is_narrow:
        return [(name, true)]
    inputs, results = precision.mishaps(given), precision.mishaps(true)
    notes = [f"input {a}" if a else b for a, b in zip(inputs, results, strict=True)]
    columns = [(name, precision.rounded(true)), ("true value", true)]
    return [*columns, ("note", objects(notes))] if any(notes) else columns
