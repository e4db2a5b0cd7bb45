"""From a line of delimited text to its cells."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from itertools import chain

from actcli.readers.cells import SHEET_ERROR
from actcli.readers.lines import MAX_LINE_BYTES

BLANKS = " "  # as a delimiter: any run of spaces and tabs
COMMENT = rf"#(?: |(?!(?:{SHEET_ERROR[1:]}|n/a)(?![^,;|\"\s])))[^\n]*+"
# After a row, a comment is set off by a blank or follows a number.
TRAILING_COMMENT = rf"#(?:(?<=[ \t]#)|(?<=\d#)(?!\d)){COMMENT[1:]}"

csv.field_size_limit(MAX_LINE_BYTES)


def split(line: str, delimiter: str, quotes: bool, more: Iterable[str] = ()) -> list[str] | None:
    """None if a quote is not closed where its cell ends. An open one reads on in `more`."""
    if not quotes or '"' not in line:
        return line.split() if delimiter == BLANKS else line.split(delimiter)
    lines = (
        (each.replace("\t", " ").strip(" ") if delimiter == BLANKS else _trimmed(each)) + "\n"
        for each in chain([line], more)
    )
    try:
        return next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return None


def _trimmed(line: str) -> str:
    """`csv` refuses blanks after the closing quote. Others may be inside a cell."""
    bare = line.rstrip(" ")
    return bare if bare.endswith('"') and bare.count('"') % 2 == 0 else line


def filled_length(cells: Sequence[str]) -> int:
    """Without the empty cells at the end."""
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)
