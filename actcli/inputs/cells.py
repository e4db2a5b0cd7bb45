"""From the text of cells to numbers."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable

import numpy as np
import orjson

from actcli.common import Array, quoted

# Spreadsheet errors, in the languages that rename them too. They look like comments.
SHEET_ERROR = r"#(?:N/A(?: N/A)?|NA|NV|N/D|N/B|(?-i:[¡¿]?[A-Z/0]{3,12}[!?]))"
MISSING = re.compile(rf"|NA|N/A|<NA>|null|none|missing|{SHEET_ERROR}", re.IGNORECASE)

SWAP_MARKS = bytes.maketrans(b",.", b".,")
_TYPOGRAPHIC = str.maketrans({"−": "-", "–": "-", "‐": "-", "‑": "-", "∞": "inf"})
_DECIMAL_COMMA = r"[-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+),\d+(?:[eE][-+]?\d+)?"
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+"


class BadCell(Exception):
    def __init__(self, index: int, text: str) -> None:
        self.index, self.text = index, text

    def complaint(self) -> str:
        advice = "."
        if self.text in ("...", "…"):
            advice = ": the array was cut short when it was printed. Save it whole, as .npy or CSV."
        elif re.fullmatch(r"[-+]?[\d.,]*\d", self.text):
            advice = ". If its decimal mark is right, set it with --decimal."
        return f"{quoted(self.text)} is not a number{advice}"


class CellReader:
    """Converts cells whose decimal mark is a point, and counts the missing ones."""

    def __init__(self) -> None:
        self.missing = 0

    def floats(self, cells: list[bytes], grouped: bool = False) -> Array:
        """With `grouped`, commas between thousands are known to be that."""
        import fastnumbers

        def unusual(cell: bytes) -> float:
            text = tidied(cell.decode(errors="replace"))
            if MISSING.fullmatch(text):
                self.missing += 1
                return np.nan
            if grouped and re.fullmatch(rf"{_THOUSANDS}(?:\.\d*)?", text):
                text = text.replace(",", "")
            number = fastnumbers.try_float(text.encode(), on_fail=None)
            if number is None:
                raise BadCell(cells.index(cell), cell.decode(errors="replace").strip())
            return float(number)

        values: Array = fastnumbers.try_array(cells, on_fail=unusual)
        return values


def tidied(text: str) -> str:
    """A cell without padding, quotes and typographic signs."""
    return text.strip().strip("\"'").strip().translate(_TYPOGRAPHIC)


def with_plain_minus(chunk: bytes) -> bytes:
    """Spares a file full of typographic minus signs the way through `tidied`, cell by cell."""
    return chunk if chunk.isascii() else chunk.replace("−".encode(), b"-")


def json_floats(listing: bytes | bytearray) -> Array | None:
    """The numbers of a flat JSON array, or None. Twice as fast as splitting into cells."""
    if b"t" in listing or b"f" in listing:  # true and false would pack as 1 and 0
        return None
    try:
        numbers = orjson.loads(listing)
        return np.frombuffer(struct.pack(f"{len(numbers)}d", *numbers))
    except (ValueError, struct.error):
        return None


def doubtful_comma(words: Iterable[str], decimal: str | None) -> str | None:
    """A word with a comma, if every comma could as well be part of a number as a separator."""
    words = [tidied(word) for word in words]
    with_comma = [word for word in words if "," in word]
    other_points = any(re.fullmatch(r"[-+]?\d*\.\d+(?:[eE].*)?", word) for word in words)
    readings = [rf"{_THOUSANDS}\.\d+|(?=.*,0\d\d){_THOUSANDS}"]
    if decimal == "," or not (decimal or other_points):
        readings.append(_DECIMAL_COMMA)
    pattern = re.compile("|".join(readings))
    return with_comma[0] if with_comma and all(map(pattern.fullmatch, with_comma)) else None


def comma_question(word: str) -> str:
    readings = {
        "--decimal , for a decimal comma, ": _DECIMAL_COMMA,
        "--delimiter space --decimal . for thousands, ": rf"{_THOUSANDS}(?:\.\d+)?",
    }
    options = "".join(option for option, form in readings.items() if re.fullmatch(form, word))
    return f"is {quoted(word)} one number or several? Pass {options}or --delimiter , for a list."
