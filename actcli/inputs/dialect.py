"""Finding the delimiter and the decimal mark in the first rows of a text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from actcli.common import UserError, quoted
from actcli.inputs.cells import comma_question, doubtful_comma, tidied
from actcli.inputs.numbers import Hints
from actcli.inputs.rows import BLANKS, Row, kind, split_rows

_JUDGED_ROWS = 30
_JUDGED_CHARACTERS = 600


def find_delimiter(sample: str, hints: Hints, source: str) -> str:
    if hints.delimiter:
        return hints.delimiter
    lines = [_shortened(line) for line in sample.split("\n")]
    numeric = [line for line in lines if re.search(r"\d|inf|nan", line, re.IGNORECASE)]
    if not numeric and lines[-1].strip():  # nothing but missing values
        return max((BLANKS, *"\t;,"), key=lambda mark: _cells(lines[-1], mark).count("NA"))
    judged = numeric[-_JUDGED_ROWS:]
    _refuse_spaced_thousands(lines, source)
    scores = {mark: _score(judged, mark) for mark in "\t;|," if mark in sample}
    best = max(scores, key=scores.__getitem__, default=BLANKS)
    if not scores.get(best) or (best == "\t" and _tabs_only_align(judged)):
        best = BLANKS
    if best not in (",", BLANKS) or "," not in sample:
        return best

    # Commas that stand between digits may be inside the numbers.
    rows = [(n, line) for n, line in enumerate(lines, start=1) if line.strip(", \t")]
    first = next((i for i, (_, line) in enumerate(rows) if _looks_like_data(line)), 0)
    words = [word for _, line in rows[first:] for word in re.sub(r'"[^"]*"', " ", line).split()]
    doubtful = doubtful_comma(words, hints.decimal)
    if doubtful and hints.decimal == ",":
        return BLANKS
    under_two_names = first and rows[first - 1][1].rstrip(", ").count(",") == 1
    if doubtful is None or (under_two_names and best == ","):
        return best
    line = next(n for n, text in rows[first:] if doubtful in tidied(text))
    raise UserError(f"{source}, line {line}: {comma_question(doubtful)}")


def _refuse_spaced_thousands(lines: Sequence[str], source: str) -> None:
    for number, line in enumerate(lines, start=1):
        if re.fullmatch(r"(?=.* 0\d\d)-?[1-9]\d{0,2}( \d{3})+([.,]\d+)?", line.strip()):
            raise UserError(
                f"{source}, line {number}: is {quoted(line.strip())} one number or several? "
                "Take out a space between thousands, or pass --delimiter space for columns."
            )


def _shortened(line: str) -> str:
    """The start of a long line says as much as all of it."""
    if len(line) <= _JUDGED_CHARACTERS:
        return line
    start = line[:_JUDGED_CHARACTERS]
    return start[: max(start.rfind(mark) for mark in " \t;,")]


def _looks_like_data(line: str) -> bool:
    """Whether a line has a number with a comma, or nothing but numbers."""
    kinds = {word: kind(word) for word in line.split()}
    numbers = [word for word, each in kinds.items() if each == "number" or word[0].isdigit()]
    return len(numbers) == len(kinds) or any("," in word for word in numbers)


def _cells(line: str, delimiter: str) -> list[str]:
    return next((row.cells for row in split_rows(line, delimiter, strict=False)), [])


def _score(lines: Sequence[str], delimiter: str) -> int:
    """How many characters the delimiter turns into numbers; 0 if it splits too few lines."""
    rows = [_cells(line, delimiter) for line in lines]
    covered = [
        sum(len(cell.strip()) for cell in cells if kind(cell) == "number") if len(cells) > 1 else 0
        for cells in rows
    ]
    splits_most = 2 * sum(map(bool, covered)) > len(covered)
    return sum(covered) if splits_most or any(covered[-1:]) else 0


def _tabs_only_align(lines: Sequence[str]) -> bool:
    """Whether tabs are mixed with spaces, or repeated to line the columns up."""
    by_tab = [_cells(line, "\t") for line in lines]
    by_blank = [_cells(line, BLANKS) for line in lines]
    mixed = any(
        len(words := cell.split()) > 1 and all(kind(word) == "number" for word in words)
        for cell in by_tab[-1]
    )
    even = len({len(cells) for cells in by_blank}) == 1
    return even and (mixed or len({len(cells) for cells in by_tab}) > 1)


def find_decimal(
    body: Sequence[Row], picks: Sequence[int], delimiter: str, hints: Hints, source: str
) -> tuple[str, bool]:
    """The decimal mark, and whether the other mark is known to separate thousands."""
    if hints.decimal:
        return hints.decimal, True
    marked = [
        (row.line, tidied(cell))
        for row in body
        for cell in (row.cells[index] for index in picks if index < len(row.cells))
        if ("," in cell or "." in cell) and kind(cell) == "number"
    ]
    for _, cell in marked:
        if "," in cell and "." in cell:
            return max(",.", key=cell.rfind), True
    if not marked or "." in marked[0][1]:
        return ".", False
    could_be_thousands = all(re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell) for _, cell in marked)
    if could_be_thousands and delimiter != ";":
        line, cell = marked[0]
        raise UserError(
            f"{source}, line {line}: the comma in {quoted(cell)} may be a decimal mark or separate "
            "thousands. Pass --decimal , for the first or --decimal . for the second."
        )
    return ",", False
