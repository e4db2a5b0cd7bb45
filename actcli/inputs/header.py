"""Telling titles, the header and an index from the data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from actcli.common import UserError, quoted
from actcli.inputs.cells import tidied
from actcli.inputs.numbers import Hints
from actcli.inputs.rows import BLANKS, Row, kind, split_rows

JUDGED_COLUMNS = 32


class NoData(UserError):
    """The rows so far are all titles or headers."""


def split_at_data(rows: list[Row], hints: Hints, source: str) -> tuple[list[Row], list[Row]]:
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
        if before is None or before.line + 1 < row.line or filled_length(before.cells) != width:
            return False
        if _is_rule(row) or _is_rule(before):
            return False
        # Under what is already a header: `cat,oops` below `name,logit`, or `about 1.5` below `x`.
        picked = any(cell.strip().lower() in map(str.lower, hints.columns) for cell in row.cells)
        has_decimal = any(re.search(r"(?<!\S)-?\d+\.\d+(?!\S)", cell) for cell in row.cells)
        has_labels = 0 < len(numeric) < width
        has_no_name = not re.search(r"[\w%°]", "".join(row.cells))
        # One column: a lower-case word above is a header, since a title would not be spelled so.
        lines = "\n".join(before.cells + row.cells)
        under_name = (
            width == 1 and re.fullmatch(r"([a-z]\w*|[A-Z])\n(?![a-z]$).*", lines) is not None
        )
        return not picked and (has_decimal or has_labels or has_no_name or under_name)

    start = data_start()
    if start and not hints.header:
        start -= is_bad_data(rows[start - 1], rows[start - 2] if start > 1 else None)
    above = [row for row in rows[:start] if not _is_rule(row)]
    return above, rows[start:]


def header_names(
    above: list[Row], body: list[Row], delimiter: str, sample: str
) -> list[str] | None:
    """The names of all cells of a row, if the last row above the data gives them."""
    if not above:
        return None
    names, width = above[-1].cells, len(body[0].cells)
    if width == 1:
        return [delimiter.join(names)]
    lines = sample.split("\n", body[0].line)
    heading, first, index = lines[above[-1].line - 1], lines[body[0].line - 1], body[0].cells[0]
    if delimiter == BLANKS and len(names) >= width and _is_printed_frame(heading, first):
        spaced = re.split(" {2,}", heading.strip())  # its names hold single spaces
        return ["", *(spaced if len(spaced) == width - 1 else (f"x{n}" for n in range(1, width)))]
    if width in (len(names), filled_length(names)) or len(names) == filled_length(body[0].cells):
        # A spreadsheet pads a title with empty cells.
        return names if filled_length(names) > 1 or len(names) == 1 else None
    # R's write.table and a printed data frame leave out the index's name.
    set_off = heading.startswith(('"', " ")) or kind(index) != "number"
    return ["", *names] if len(names) == width - 1 and set_off and is_index(body) else None


def _is_printed_frame(heading: str, first: str) -> bool:
    """pandas aligns names on the right, with nothing above an index that starts at 0."""
    return heading.startswith("  ") and first.startswith("0 ") and len(heading) == len(first)


def first_row_is_header(body: list[Row], hints: Hints, source: str) -> bool:
    """Whether a first row without words is a header all the same, as in pandas' `,0,1`."""
    if hints.header is not None:
        return hints.header
    cells = [tidied(cell) for cell in body[0].cells[:JUDGED_COLUMNS]]
    below = body[1:]
    labels = cells[1:] if kind(cells[0]) != "number" else cells
    counts_from_zero = bool(labels) and labels == [str(n) for n in range(len(labels))]
    if not below:
        return False
    unnamed_index = not cells[0] or len(below[0].cells) == len(body[0].cells) + 1 > 2
    if counts_from_zero and unnamed_index and is_index(below):
        return True
    decimals = any(re.search(r"\d[.,]\d", cell) for row in below for cell in row.cells[:99])
    numbered_rows = [tidied(row.cells[0]) for row in below[:2]] in (["0", "1"], ["1", "2"])
    like_labels = counts_from_zero and (len(labels) > 1 or _is_like_series(below, source))
    if (like_labels and decimals) or (not cells[0] and numbered_rows):
        raise UserError(
            f"{source}, line {body[0].line}: {quoted(','.join(cells))} may be a header or data. "
            "Pass --header or --no-header."
        )
    return False


def _is_like_series(below: list[Row], source: str) -> bool:
    """pandas heads an unnamed column of a CSV file with 0. A range may start with 0 too."""
    cells = [tidied(row.cells[0]) for row in below]
    if not source.lower().endswith(".csv") or any(re.fullmatch(r"[-+]?\d+", c) for c in cells):
        return False
    values = [0.0, *(float(cell) for cell in cells if re.fullmatch(r"-?\d+\.\d+", cell))]
    return any(a >= b for a, b in pairwise(values))


def is_index(body: list[Row]) -> bool:
    """Whether the first column holds row numbers or names."""
    cells = [tidied(row.cells[0]) for row in body]
    return all(cell.isdigit() or kind(cell) != "number" for cell in cells)


def commented_names(head: bytes, first_line: int, delimiter: str, width: int) -> list[str] | None:
    """numpy.savetxt writes its header as a comment."""
    above = head.split(b"\n", first_line)[first_line - 2].decode() if first_line > 1 else ""
    rows = list(split_rows(above.lstrip("# "), delimiter, strict=False))
    return (
        [cell.strip() for cell in rows[0].cells] if rows and len(rows[0].cells) == width else None
    )


def _is_rule(row: Row) -> bool:
    """A line drawn under a header. A lone dash in a cell stands for a value."""
    return all(re.fullmatch(r"[-=:+_ ]*", cell) for cell in row.cells) and (
        any(len(cell.strip()) > 1 for cell in row.cells) or not row.cells[0]
    )


def _kinds(row: Row) -> list[str]:
    return [kind(cell) for cell in row.cells[:JUDGED_COLUMNS]]


def filled_length(cells: Sequence[str]) -> int:
    return next((n for n in range(len(cells), 0, -1) if cells[n - 1].strip()), 0)
