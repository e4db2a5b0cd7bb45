"""How a delimited text is laid out, judged from its first rows."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from actcli.common import UserError, quoted
from actcli.inputs import columns
from actcli.inputs.comments import without_comments
from actcli.inputs.dialect import find_decimal, find_delimiter
from actcli.inputs.header import (
    JUDGED_COLUMNS,
    NoData,
    commented_names,
    filled_length,
    first_row_is_header,
    header_names,
    is_index,
    split_at_data,
)
from actcli.inputs.numbers import MAX_ROW_VALUES, Hints, check_row_length
from actcli.inputs.rows import Row, kind, split_rows

SAMPLE_ROWS = 200


class Layout(NamedTuple):
    delimiter: str
    decimal: str
    grouped: bool
    first_line: int  # of the data
    width: int  # cells in a row
    trailing_delimiter: bool
    picks: Sequence[int]
    names: Sequence[str] | None  # of the picked columns
    labelled: bool  # whether rows start with a word


def find_layout(head: bytes, hints: Hints, source: str) -> Layout:
    sample = _first_rows((head if hints.comments is False else without_comments(head)).decode())
    delimiter = find_delimiter(sample, hints, source)
    for line in sample.split("\n") if len(sample) > MAX_ROW_VALUES else ():
        check_row_length(len(line.split(delimiter.strip(" ") or None, MAX_ROW_VALUES)), source)
    rows = list(split_rows(sample, delimiter, strict=False))
    above, body = split_at_data(rows, hints, source)
    header = header_names(above, body, delimiter, sample)
    if header is None and first_row_is_header(body, hints, source):
        header, body = body[0].cells, body[1:]
        if not body:
            raise NoData(f"{source} has a header and no numbers.")
        header = ["", *header] if len(header) == len(body[0].cells) - 1 else header

    filled = max(filled_length(cells) for cells in (header or [], *(row.cells for row in body)))
    width = max(1, min(len(body[0].cells), filled))
    skip = int(width > 1 and header is not None and not header[0].strip() and is_index(body))
    names = [name.strip() for name in header[skip:width]] if header else None
    picks: Sequence[int] = range(skip, width)
    if hints.columns:
        known = names or commented_names(head, body[0].line, delimiter, width)
        chosen = columns.pick(hints.columns, known, width - skip, source)
        picks, names = [skip + index for index in chosen], known and [known[i] for i in chosen]
    elif width - skip > 1:
        _refuse_text_columns(body, picks, names, source)
    decimal, grouped = find_decimal(body, picks[:JUDGED_COLUMNS], delimiter, hints, source)
    trailing = len(body[0].cells) > width
    labelled = any(kind(row.cells[0]) == "word" for row in body) and 0 not in picks
    return Layout(
        delimiter, decimal, grouped, body[0].line, width, trailing, picks, names, labelled
    )


def _first_rows(text: str) -> str:
    found = re.match(rf"(?:\s*+[^\n]++){{0,{SAMPLE_ROWS}}}", text)
    return found[0] if found else ""


def _refuse_text_columns(
    body: list[Row], picks: Sequence[int], names: Sequence[str] | None, source: str
) -> None:
    for position, index in enumerate(picks[:JUDGED_COLUMNS], start=1):
        cells = [(row.line, row.cells[index]) for row in body[:5] if index < len(row.cells)]
        texts = [(line, cell) for line, cell in cells if kind(cell) in ("word", "attempt")]
        if texts and not any(kind(cell) == "number" for _, cell in cells):
            line, cell = texts[0]
            raise UserError(
                f"{source}, line {line}: column {position} holds text ({quoted(cell.strip())}). "
                f"Pick the numbers with --column. {columns.listing(names, len(picks))}"
            )
