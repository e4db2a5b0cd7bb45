"""A column, a row or a matrix of delimited text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

import numpy as np

from actcli.common import Array, UserError, counted, quoted
from actcli.inputs.cells import SWAP_MARKS, BadCell, CellReader, with_plain_minus
from actcli.inputs.comments import HiddenRows, without_comments
from actcli.inputs.grid import Grid
from actcli.inputs.header import NoData
from actcli.inputs.layout import SAMPLE_ROWS, Layout, find_layout
from actcli.inputs.lines import count_lines, cut_after, peek, without_first_lines
from actcli.inputs.numbers import Hints, Numbers
from actcli.inputs.rows import BLANKS, BrokenQuote, Row, split_rows

_SAMPLE_BYTES = 1 << 20
_MAX_PREAMBLE_BYTES = 1 << 24


def read_delimited(
    chunks: Iterable[bytes], hints: Hints, source: str, reader: CellReader
) -> Numbers:
    def enough(head: bytes, paused: bool) -> bool:
        if len(head) > _MAX_PREAMBLE_BYTES and head.count(b"\n") > 2:
            return True
        if not paused:
            rows = re.finditer(rb"(?m)^[ \t]*[^#\s]", head)
            wanted = 3 if len(head) > _SAMPLE_BYTES else SAMPLE_ROWS
            return sum(1 for _ in zip(range(wanted), rows, strict=False)) == wanted
        try:
            return bool(find_layout(head, hints, source))
        except NoData:
            return False

    try:
        head, chunks = peek(cut_after(b"\n", chunks, source), enough)
        layout = find_layout(head, hints, source)
    except BrokenQuote as broken:
        raise UserError(
            f"{source}, line {broken.line}: a cell is too long to be a number."
        ) from None
    parser = _Parser(layout, source, reader, hints.comments)
    parser.refuse_hidden_rows(head)  # a row may also hide above the first one found
    data = without_first_lines(layout.first_line - 1, chunks)
    shape = (-1,) if len(layout.picks) == 1 else (-1, len(layout.picks))
    return Numbers(parser.blocks(data), shape, layout.names)


class _Parser:
    """Splits a whole chunk at once where it is a plain grid, and row by row where it is not."""

    def __init__(
        self, layout: Layout, source: str, reader: CellReader, comments: bool | None
    ) -> None:
        self.layout, self.source, self.reader = layout, source, reader
        self.comments = comments
        self.hidden_rows = HiddenRows(layout.delimiter, layout.width, layout.picks, layout.labelled)
        self.line = 1
        # Swapping points and commas first leaves one decimal mark to know about.
        self.marks = SWAP_MARKS if layout.decimal == "," else None
        self.delimiter = layout.delimiter.encode().translate(self.marks)
        self.picks_all = layout.picks == range(layout.width)
        self.needs_tidying = False

    def blocks(self, chunks: Iterable[bytes]) -> Iterator[Array]:
        held = b""
        for chunk in chunks:
            if not chunk:
                yield np.empty(0)
                continue
            chunk, held = held + chunk, b""
            try:
                self.refuse_hidden_rows(chunk)
                values = self._values(chunk if self.comments is False else without_comments(chunk))
            except BrokenQuote as broken:
                held, problem = chunk, f"{self.source}, line {broken.line}: a quote is not closed"
                if broken.still_open:
                    continue
                raise UserError(f"{problem} at the end of its cell.") from None
            self.line += count_lines(chunk)
            if values.size:
                yield values
        if held:
            raise UserError(f"{problem}.")

    def refuse_hidden_rows(self, chunk: bytes) -> None:
        if self.comments is None:
            self.hidden_rows.refuse(chunk, self.line, self.source)

    def _values(self, original: bytes) -> Array:
        width = self.layout.width
        chunk = with_plain_minus(original.translate(self.marks) if self.marks else original)
        grid = Grid(chunk, self.delimiter, width)
        values = None if self.needs_tidying else grid.json_floats()
        if values is None:
            grid = grid.tidied(self.layout.delimiter == BLANKS, self.layout.trailing_delimiter)
            self.needs_tidying = grid.text != chunk
            values = grid.json_floats() if self.needs_tidying else None
        if values is not None:
            picks = self.layout.picks
            return values if self.picks_all else values.reshape(-1, width)[:, picks].reshape(-1)
        cells = grid.cells()
        if cells is None:
            texts = [cell for row in self._rows(original) for cell in row.cells]
            cells = "\0".join([*texts, ""]).encode().translate(self.marks).split(b"\0")[:-1]
        try:
            return self.reader.floats(self._picked(cells), self.layout.grouped)
        except BadCell as bad:
            raise self._located(bad, original) from None

    def _rows(self, chunk: bytes) -> Iterator[Row]:
        width = self.layout.width
        for row in split_rows(chunk.decode(), self.layout.delimiter, self.line):
            if len(row.cells) == width:
                yield row
            elif len(row.cells) > width and not "".join(row.cells[width:]).strip():
                yield Row(row.line, row.cells[:width])
            elif "..." in row.cells:
                raise UserError(f"{self.source}, line {row.line}: {BadCell(0, '...').complaint()}")
            else:
                shown = quoted(self.layout.delimiter.join(row.cells[:20]))
                raise UserError(
                    f"{self.source}, line {row.line}: the row {shown} has "
                    f"{counted(len(row.cells), 'cell')}, but the first row of data "
                    f"(line {self.layout.first_line}) has {width}. If that row is a title, "
                    "pass --skip-rows; if cells are split wrongly, --delimiter or --decimal; "
                    "if a # cuts it short, --no-comments."
                )

    def _picked(self, cells: list[bytes]) -> list[bytes]:
        if self.picks_all:
            return cells
        width, picks = self.layout.width, self.layout.picks
        picked = [b""] * (len(cells) // width * len(picks))
        for position, index in enumerate(picks):
            picked[position :: len(picks)] = cells[index::width]
        return picked

    def _located(self, bad: BadCell, chunk: bytes) -> UserError:
        row_index, position = divmod(bad.index, len(self.layout.picks))
        row = next(row for index, row in enumerate(self._rows(chunk)) if index == row_index)
        index = self.layout.picks[position]
        bad.text = row.cells[index].strip()
        place = f"line {row.line}" + (f", column {index + 1}" if self.layout.width > 1 else "")
        advice = ""
        if row.line == self.layout.first_line:
            advice = " If this row is the header, pass --header; if it is a title, --skip-rows."
        return UserError(f"{self.source}, {place}: {bad.complaint()}{advice}")
