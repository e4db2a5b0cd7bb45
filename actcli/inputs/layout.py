"""Finding the titles, the header, the index and the data columns in the first rows of a text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from actcli.common import UserError, quoted
from actcli.inputs import columns
from actcli.inputs.cells import tidied
from actcli.inputs.dialect import find_decimal, find_delimiter
from actcli.inputs.lines import without_comments
from actcli.inputs.numbers import MAX_ROW_VALUES, Hints, check_row_length
from actcli.inputs.rows import Row, kind, split_rows

SAMPLE_ROWS = 200
_JUDGED_COLUMNS = 32
_RULE = re.compile(r"[-=:+_ ]*")


class Layout(NamedTuple):
    delimiter: str
    decimal: str
    grouped: bool
    first_line: int  # of the data
    width: int  # cells in a row
    trailing_delimiter: bool
    picks: Sequence[int]
    names: Sequence[str] | None  # of the picked columns


class NoData(UserError):
    """The rows so far are all titles or headers."""


def find_layout(head: bytes, hints: Hints, source: str) -> Layout:
    sample = _first_rows(without_comments(head).decode())
    delimiter = find_delimiter(sample, hints, source)
    for line in sample.split("\n") if len(sample) > MAX_ROW_VALUES else ():
        check_row_length(len(line.split(delimiter.strip(" ") or None, MAX_ROW_VALUES)), source)
    rows = list(split_rows(sample, delimiter, strict=False))
    above, body = _split_at_data(rows, hints, source)
    header = _header(above, body, delimiter, sample)
    if header is None and _first_row_is_header(body, hints, source):
        header, body = body[0].cells, body[1:]
        if not body:
            raise NoData(f"{source} has a header and no numbers.")
        header = ["", *header] if len(header) == len(body[0].cells) - 1 else header

    filled = max(_filled_length(cells) for cells in (header or [], *(row.cells for row in body)))
    width = max(1, min(len(body[0].cells), filled))
    skip = int(width > 1 and header is not None and not header[0].strip() and _is_index(body))
    names = [name.strip() for name in header[skip:width]] if header else None
    picks: Sequence[int] = range(skip, width)
    if hints.columns:
        known = names or _commented_names(head, body[0].line, delimiter, width)
        chosen = columns.pick(hints.columns, known, width - skip, source)
        picks, names = [skip + index for index in chosen], known and [known[i] for i in chosen]
    elif width - skip > 1:
        _refuse_text_columns(body, picks, names, source)
    decimal, grouped = find_decimal(body, picks[:_JUDGED_COLUMNS], delimiter, hints, source)
    trailing = len(body[0].cells) > width
    return Layout(delimiter, decimal, grouped, body[0].line, width, trailing, picks, names)


def _first_rows(text: str) -> str:
    found = re.match(rf"(?:\s*+[^\n]++){{0,{SAMPLE_ROWS}}}", text)
    return found[0] if found else ""


def _kinds(row: Row) -> list[str]:
    return [kind(cell) for cell in row.cells[:_JUDGED_COLUMNS]]


def _filled_length(cells: Sequence[str]) -> int:
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)


def _split_at_data(rows: list[Row], hints: Hints, source: str) -> tuple[list[Row], list[Row]]:
    """The titles and header, and the data."""
    if not rows:
        raise NoData(f"{source} holds no numbers.")
    if hints.header is False:
        return [], rows
    judged = [(len(row.cells), kinds) for row in rows[-30:] if "number" in (kinds := _kinds(row))]
    width = Counter(n for n, _ in reversed(judged)).most_common(1)[0][0] if judged else 0
    by_column = zip(*(kinds for n, kinds in judged if n == width), strict=True)
    numeric = [i for i, kinds in enumerate(by_column) if 2 * kinds.count("word") < len(kinds)]

    def numeric_kinds(row: Row) -> set[str]:
        kinds = _kinds(row)
        return {kinds[i] for i in numeric} if len(row.cells) == width else set()

    def data_start() -> int:
        under_header = False
        for index, row in enumerate(rows):
            kinds = numeric_kinds(row)
            # A label beside missing values is data only once a header has gone by.
            if "word" not in (kinds - {"missing"} or _kinds(row)) or (
                kinds == {"missing"} and under_header
            ):
                return index
            under_header = under_header or "word" in kinds
        first = quoted(rows[0].cells[0].strip() or rows[0].cells[-1].strip())
        raise NoData(f"{source}, line {rows[0].line}: {first} is not a number, and none follows.")

    def is_bad_data(row: Row, before: Row | None) -> bool:
        """Whether the row just above the numbers is a mistyped first row rather than a header."""
        if "number" in numeric_kinds(row) or _kinds(row)[0] in ("number", "attempt"):
            return True
        if before is None or before.line + 1 < row.line or _filled_length(before.cells) != width:
            return False
        # Under what is already a header: `cat,oops` below `name,logit`, or `about 1.5` below `x`.
        picked = any(cell.strip().lower() in map(str.lower, hints.columns) for cell in row.cells)
        has_decimal = any(re.search(r"(?<!\S)-?\d+\.\d+(?!\S)", cell) for cell in row.cells)
        has_labels = 0 < len(numeric) < width and not all(map(_RULE.fullmatch, row.cells))
        return not picked and (has_decimal or has_labels)

    start = data_start()
    if start and not hints.header:
        start -= is_bad_data(rows[start - 1], rows[start - 2] if start > 1 else None)
    above = [row for row in rows[:start] if not all(map(_RULE.fullmatch, row.cells))]
    return above, rows[start:]


def _header(above: list[Row], body: list[Row], delimiter: str, sample: str) -> list[str] | None:
    """The names of all cells of a row, if the last row above the data gives them."""
    if not above:
        return None
    names, width = above[-1].cells, len(body[0].cells)
    if width == 1:
        return [delimiter.join(names)]
    if width in (len(names), _filled_length(names)) or len(names) == _filled_length(body[0].cells):
        # A spreadsheet pads a title with empty cells.
        return names if _filled_length(names) > 1 or len(names) == 1 else None
    if len(names) == width - 1:
        # R's write.table and a printed data frame leave out the index's name.
        set_off = sample.split("\n", above[-1].line)[above[-1].line - 1].startswith(('"', " "))
        if _is_index(body) and (set_off or kind(body[0].cells[0]) != "number"):
            return ["", *names]
    return None


def _first_row_is_header(body: list[Row], hints: Hints, source: str) -> bool:
    """Whether a first row without words is a header all the same, as in pandas' `,0,1`."""
    if hints.header is not None:
        return hints.header
    cells = [tidied(cell) for cell in body[0].cells[:_JUDGED_COLUMNS]]
    below = body[1:]
    labels = cells[1:] if kind(cells[0]) != "number" else cells
    counts_from_zero = bool(labels) and labels == [str(n) for n in range(len(labels))]
    if not below:
        return False
    unnamed_index = not cells[0] or len(below[0].cells) == len(body[0].cells) + 1 > 2
    if counts_from_zero and unnamed_index and _is_index(below):
        return True
    decimals = any(re.search(r"\d[.,]\d", cell) for row in below for cell in row.cells[:99])
    numbered_rows = [tidied(row.cells[0]) for row in below[:2]] in (["0", "1"], ["1", "2"])
    if (counts_from_zero and len(labels) > 1 and decimals) or (not cells[0] and numbered_rows):
        raise UserError(
            f"{source}, line {body[0].line}: {quoted(','.join(cells))} may be a header or data. "
            "Pass --header or --no-header."
        )
    return False


def _is_index(body: list[Row]) -> bool:
    """Whether the first column holds row numbers or names."""
    cells = [tidied(row.cells[0]) for row in body]
    return all(cell.isdigit() or kind(cell) != "number" for cell in cells)


def _commented_names(head: bytes, first_line: int, delimiter: str, width: int) -> list[str] | None:
    """numpy.savetxt writes its header as a comment."""
    above = head.split(b"\n", first_line)[first_line - 2].decode() if first_line > 1 else ""
    rows = list(split_rows(above.lstrip("# "), delimiter, strict=False))
    return (
        [cell.strip() for cell in rows[0].cells] if rows and len(rows[0].cells) == width else None
    )


def _refuse_text_columns(
    body: list[Row], picks: Sequence[int], names: Sequence[str] | None, source: str
) -> None:
    for position, index in enumerate(picks[:_JUDGED_COLUMNS], start=1):
        cells = [(row.line, row.cells[index]) for row in body[:5] if index < len(row.cells)]
        texts = [(line, cell) for line, cell in cells if kind(cell) in ("word", "attempt")]
        if texts and not any(kind(cell) == "number" for _, cell in cells):
            line, cell = texts[0]
            raise UserError(
                f"{source}, line {line}: column {position} holds text ({quoted(cell.strip())}). "
                f"Pick the numbers with --column. {columns.listing(names, len(picks))}"
            )
