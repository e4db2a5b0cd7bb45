"""Comments, and rows of data that only look like one."""

from __future__ import annotations

import re
from collections.abc import Sequence

from actcli.common import UserError, quoted
from actcli.inputs.cells import SHEET_ERROR
from actcli.inputs.rows import BLANKS, kind, split_rows

_HASH = re.compile(rf"#(?!(?i:{SHEET_ERROR[1:]})(?:[,;|\"\s]|$))[^\n]*")
_AFTER_NUMBER = re.compile(r"(?:^|[\d.\]],?|inf|nan|NA)[ \t]*$", re.IGNORECASE)


def without_comments(chunk: bytes) -> bytes:
    """A # starts a comment at the start of a line or after a number, outside quotes."""
    if b"#" not in chunk:
        return chunk

    def comment_or_text(found: re.Match[str]) -> str:
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        is_comment = before.count('"') % 2 == 0 and _AFTER_NUMBER.search(before.rstrip()[-4:])
        return "" if is_comment else found[0]

    text = chunk.decode(errors="replace")
    return _HASH.sub(comment_or_text, text).encode()


class HiddenRows:
    """Finds a whole row behind a #: the token ##ing, a colour, or a spreadsheet's ####."""

    def __init__(self, delimiter: str, width: int, picks: Sequence[int], labelled: bool) -> None:
        self._delimiter, self._width, self._picks = delimiter, width, picks
        label = r"#(?! +[A-Za-z])" if delimiter == BLANKS else r"#(?! )"
        start = label if labelled else rf"###+(?! ){re.escape(delimiter)}"
        self._pattern = re.compile(rf"(?m)^{start}.*".encode())

    def refuse(self, chunk: bytes, first_line: int, source: str) -> None:
        for found in self._pattern.finditer(chunk) if b"#" in chunk else ():
            text = found[0].decode(errors="replace")
            cells = next(split_rows(text, self._delimiter, strict=False)).cells
            is_whole = len(cells) == self._width and _HASH.match(text)
            if is_whole and any(kind(cells[index]) == "number" for index in self._picks):
                line = first_line + chunk.count(b"\n", 0, found.start())
                raise UserError(
                    f"{source}, line {line}: {quoted(text)} may be a comment or a row of data. "
                    "Pass --comments or --no-comments."
                )
