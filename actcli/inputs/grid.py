"""Splitting a whole chunk of lines into cells at once, where the lines are regular."""

from __future__ import annotations

import re
from functools import cached_property

import numpy as np

from actcli.common import Array
from actcli.inputs.cells import json_floats
from actcli.inputs.lines import NEWLINE

_COMMA, _QUOTE, _SPACE = b'," '
# Stands for the delimiter once quotes are gone. Text holds no NUL of its own.
_BETWEEN_CELLS = b"\0"


class Grid:
    """Whole lines. Every answer is None if they have quotes or differ from `width` cells."""

    def __init__(self, text: bytes, delimiter: bytes, width: int) -> None:
        self.text, self._delimiter, self._width = text, delimiter, width
        self._codes = np.frombuffer(text, np.uint8)

    @cached_property
    def _cell_ends(self) -> np.ndarray | None:
        if b'"' in self.text:
            return None
        line_ends: np.ndarray = self._codes == NEWLINE
        if self._width == 1:
            return None if self._delimiter in self.text else line_ends
        ends: np.ndarray = line_ends | (self._codes == self._delimiter[0])
        found = np.flatnonzero(ends)
        full_rows = found.size == np.count_nonzero(line_ends) * self._width
        return (
            ends if full_rows and line_ends[found[self._width - 1 :: self._width]].all() else None
        )

    def cells(self) -> list[bytes] | None:
        if self._cell_ends is None:
            return None
        return self.text.replace(self._delimiter, b"\n").split(b"\n")[:-1]

    def json_floats(self) -> Array | None:
        """The values, if every cell is a number as JSON spells it."""
        if self._cell_ends is None or not self.text:
            return None
        listing = bytearray(len(self.text) + 1)
        to_commas = (_COMMA - self._codes) * self._cell_ends.view(np.uint8)
        np.add(self._codes, to_commas, out=np.frombuffer(listing, np.uint8)[1:])
        listing[0], listing[-1] = b"[]"
        values = json_floats(listing)
        return (
            values
            if values is not None and values.size == np.count_nonzero(self._cell_ends)
            else None
        )

    def tidied(self, padded: bool, trailing_delimiter: bool) -> Grid:
        """Without empty rows, padding between columns, a trailing delimiter, and quotes."""
        text = self.text
        if padded and (b" " in text or b"\t" in text):
            codes = np.frombuffer(text.replace(b"\t", b" "), np.uint8)
            before = np.roll(codes, 1)
            repeated = (codes == _SPACE) & ((before == _SPACE) | (before == NEWLINE))
            text = codes[~repeated].tobytes().replace(b" \n", b"\n")
        codes = np.frombuffer(text, np.uint8)
        line_starts = np.roll(codes == NEWLINE, 1)
        if (line_starts & ((codes <= _SPACE) | (codes == self._delimiter[0]))).any():
            empty_row = rb"\n[ \t%s]*(?=\n)" % re.escape(self._delimiter)
            text = re.sub(empty_row, b"", b"\n" + text)[1:]
        if trailing_delimiter:
            text = text.replace(self._delimiter + b"\n", b"\n")
        tidy = Grid(text, self._delimiter, self._width)
        return tidy._unquoted() if b'"' in text else tidy

    def _unquoted(self) -> Grid:
        """Only quotes around a whole cell within one line are taken off here."""
        codes = self._codes.copy()
        separators = (codes == NEWLINE) | (codes == self._delimiter[0])
        quotes, places = np.flatnonzero(codes == _QUOTE), np.flatnonzero(separators)
        inside = np.searchsorted(quotes, places) % 2 == 1
        is_newline = codes[places] == NEWLINE
        is_simple = (
            not (inside & is_newline).any()
            and separators[quotes[0::2] - 1].all()
            and separators[quotes[1::2] + 1].all()
        )
        codes[places[~inside & ~is_newline]] = _BETWEEN_CELLS[0]
        text = codes.tobytes().translate(None, b'"')
        has_empty_row = (
            self._width > 1 and b"\n%s\n" % (_BETWEEN_CELLS * (self._width - 1)) in b"\n" + text
        )
        return Grid(text, _BETWEEN_CELLS, self._width) if is_simple and not has_empty_row else self
