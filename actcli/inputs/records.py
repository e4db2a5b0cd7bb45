"""JSON objects as rows: an array of them, as actcli and pandas write it, or one per line."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from actcli.common import Array, UserError, quoted
from actcli.inputs import columns
from actcli.inputs.cells import BadCell, CellReader
from actcli.inputs.numbers import Hints, Numbers

_ADVICE = "Save an object per row, as pandas' to_json(orient='records') does."


def read_records(chunks: Iterable[bytes], hints: Hints, source: str, reader: CellReader) -> Numbers:
    """Each chunk ends with a closing brace, or is the last."""
    batches = _objects(chunks, source)
    first = next(filter(None, batches), [])
    keys = list(first[0]) if first else []
    if not keys:
        raise UserError(f"{source} holds no numbers.")
    if all(isinstance(cell, dict | list) for cell in first[0].values()):
        raise UserError(f"{source}: the JSON is nested. {_ADVICE}")
    picks = columns.pick(hints.columns, keys, len(keys), source) or range(len(keys))
    names = [keys[index] for index in picks]

    def blocks() -> Iterator[Array]:
        before = 0
        for batch in chain([first], batches):
            try:
                cells = [str(row[name]).encode(errors="replace") for row in batch for name in names]
                yield reader.floats(cells)
            except KeyError as error:
                number = before + 1 + [error.args[0] in row for row in batch].index(False)
                raise UserError(f"{source}, object {number}: no {quoted(error.args[0])}.") from None
            except BadCell as bad:
                raise UserError(
                    f"{source}, object {before + 1 + bad.index // len(names)}: {bad.complaint()} "
                    f"--column picks the numbers. {columns.listing(keys, len(keys))}"
                ) from None
            before += len(batch)

    return Numbers(blocks(), (-1,) if len(names) == 1 else (-1, len(names)), names)


def _objects(chunks: Iterable[bytes], source: str) -> Iterator[list[dict[str, Any]]]:
    line, is_open = 1, False
    for chunk in chunks:
        if not chunk:
            yield []
            continue
        inner = chunk.lstrip(b", \n\t")
        is_open = (is_open or inner.startswith(b"[")) and not inner.rstrip().endswith(b"]")
        inner = inner.removeprefix(b"[").rstrip().removesuffix(b"]").replace(b"}\n{", b"},{")
        try:
            # Numbers stay text, so that they are converted as in every other format.
            objects = json.loads(b"[%s]" % inner, parse_float=str, parse_int=str)
        except (ValueError, RecursionError):
            objects = [None]
        if not all(isinstance(each, dict) for each in objects):
            raise UserError(
                f"{source}, from line {line}: this is not a list of flat JSON objects. {_ADVICE}"
            )
        line += chunk.count(b"\n")
        if objects:
            yield objects
    if is_open:
        raise UserError(f"{source}: a '[' is never closed. Was the list cut short?")
