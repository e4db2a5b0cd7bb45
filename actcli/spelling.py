"""How numbers and users' text are written."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np
import orjson

from actcli.common import Array

TABLE_DIGITS = 6
_COMMA = ord(",")


def listed(values: np.ndarray[Any, Any], digits: int | None = None, quote: bytes = b"") -> bytes:
    """[a,b,c] with the shortest digits that read back exactly, or with `digits` of them.

    `quote` goes around inf, -inf and nan.
    """
    values = np.ascontiguousarray(values + 0)  # text shows no negative zero
    if digits is None or values.dtype.kind != "f":
        text = orjson.dumps(values, option=orjson.OPT_SERIALIZE_NUMPY)
    else:
        finite = np.where(np.isfinite(values), values, np.nan).tolist()
        text = b"[%s]" % ((b"%%.%dg," % digits * values.size) % tuple(finite))[:-1]
        text = text.replace(b"nan", b"null")
    if b"n" not in text:
        return text
    special = values[~np.isfinite(values)]
    words = np.array([quote + word + quote for word in (b"nan", b"inf", b"-inf")], dtype=object)
    return text.replace(b"null", b"%s") % tuple(words[(special > 0) + 2 * (special < 0)])


def delimited(
    values: Array, width: int, separator: bytes, digits: int | None, first_column: int = 0
) -> memoryview:
    """Flat values as lines of `width`, starting in the given column."""
    codes = np.frombuffer(listed(values, digits), np.uint8)[1:]
    ends = codes == _COMMA
    if width == 1:
        text: np.ndarray = codes - ends.view(np.uint8) * np.uint8(_COMMA - ord("\n"))
        text[-1] = ord("\n")
        return text.data
    text = codes.copy()
    ends[-1] = True
    places = np.flatnonzero(ends)
    text[places] = ord(separator)
    text[places[width - 1 - first_column :: width]] = ord("\n")
    return text.data


def readable(number: float, digits: int = TABLE_DIGITS) -> str:
    """Rounded for people, but never to a whole number that it is not."""
    while True:
        text = f"{number + 0.0:.{digits}g}"
        if "." in text or "e-" in text or float(text) == number or not math.isfinite(number):
            return text
        digits += 1
        if digits > 15:
            return repr(float(number)).removesuffix(".0")


def printable(text: str) -> str:
    """Control characters and terminal escapes spelled out, so that they stay text."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def csv_safe(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running a label as a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@"))
    is_number = is_formula and re.fullmatch(r"[-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", text)
    return "'" + printable(text) if is_formula and not is_number else printable(text)


def markdown_safe(text: str) -> str:
    return re.sub(r"[\\|*`<~$&]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[])", r"\\\g<0>", printable(text))
