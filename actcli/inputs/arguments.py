"""Numbers typed or pasted on the command line."""

from __future__ import annotations

import re
from collections.abc import Sequence

from actcli.common import UserError
from actcli.inputs.cells import SWAP_MARKS, BadCell, CellReader, comma_question, doubtful_comma
from actcli.inputs.numbers import Hints, Numbers, in_blocks


def read_arguments(arguments: Sequence[str], hints: Hints, reader: CellReader) -> Numbers:
    """One vector, unless the arguments spell a nested list."""
    for position, argument in enumerate(arguments, start=1):
        if not argument.strip():
            raise UserError(f"value {position} is empty. Is a shell variable unset?")
    text = " ".join(arguments).strip()
    if text.endswith(")") and text.startswith(("(", "c(")):  # Python's and R's spelling
        text = f"[{text.partition('(')[2][:-1]}]"
    if "[" in text and hints.decimal != ",":
        from actcli.inputs.brackets import read_brackets

        return read_brackets([text.encode(errors="replace")], "the arguments", reader)

    words = text.strip("[]").replace(";", " ").split()
    if "," in text and hints.delimiter is None:
        doubtful = doubtful_comma(words, hints.decimal)
        if doubtful and hints.decimal != ",":
            raise UserError(comma_question(doubtful))
    if re.search(r"[,;]\s*[,;]", text):
        raise UserError("the list of values has two separators with nothing between them.")
    if hints.delimiter == "," or not (hints.delimiter or hints.decimal == ","):
        words = " ".join(words).replace(",", " ").split()
    marks = SWAP_MARKS if hints.decimal == "," else None
    cells = [word.strip(",").encode(errors="replace").translate(marks) for word in words]
    if not cells:
        raise UserError("the arguments hold no numbers.")
    try:
        values = reader.floats(cells, grouped=hints.decimal is not None)
    except BadCell as bad:
        bad.text = words[bad.index]
        raise UserError(f"value {bad.index + 1}: {bad.complaint()}") from None
    return Numbers(in_blocks(values), values.shape)
