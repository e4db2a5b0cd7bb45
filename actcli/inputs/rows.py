"""Lines of delimited text as rows of cells, one row at a time."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from actcli.inputs.cells import MISSING, tidied

BLANKS = " "  # as a delimiter: any run of spaces and tabs

_NUMBER = re.compile(
    r"[-+]?(?:inf(?:inity)?|nan|(?:\d+(?:[.,]\d+)?|\d+\.|\.\d+"
    r"|\d{1,3}(?:,\d{3})+\.\d+|\d{1,3}(?:\.\d{3})+,\d+)(?:e[-+]?\d+)?)",
    re.IGNORECASE,
)
# What was meant as a value, and so is never a header. R heads its columns [,1].
_ATTEMPT = re.compile(r"(?!\[,\d+\])[\W_]*\d.*|[oli]\.\d+|true|false|\.\.\.|…", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]


class BrokenQuote(Exception):
    def __init__(self, line: int, still_open: bool) -> None:
        self.line, self.still_open = line, still_open


def split_rows(
    text: str, delimiter: str, first_line: int = 1, strict: bool = True
) -> Iterator[Row]:
    """The rows that are not wholly empty. A lone "" is a missing value, as pandas writes it."""
    lines = text.split("\n")
    if delimiter == BLANKS:
        lines = [line.replace("\t", " ").strip() for line in lines]
    else:
        lines = [line.strip(" ") for line in lines]
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    start = 0
    try:
        for cells in reader:
            if "".join(cells).strip() or lines[start] == '""':
                yield Row(first_line + start, cells)
            start = reader.line_num
    except csv.Error as error:
        raise BrokenQuote(first_line + start, "end of data" in str(error)) from None


def kind(cell: str) -> Literal["number", "missing", "attempt", "word"]:
    """Either decimal mark makes a number here."""
    text = tidied(cell)
    if _NUMBER.fullmatch(text):
        return "number"
    if MISSING.fullmatch(text):
        return "missing"
    return "attempt" if _ATTEMPT.fullmatch(text) else "word"
