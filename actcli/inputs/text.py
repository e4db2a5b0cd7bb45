"""Telling the kinds of text apart by how they start."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator

from actcli.common import UserError
from actcli.inputs.brackets import CALL, read_brackets
from actcli.inputs.cells import CellReader
from actcli.inputs.delimited import read_delimited
from actcli.inputs.lines import cut_after, from_utf16, peek, with_newlines, without_first_lines
from actcli.inputs.numbers import Hints, Numbers
from actcli.inputs.stream import Stream

_HEAD_BYTES = 16_384
_FIRST_ITEM = rb"""[-+.\d"'\[\]\xe2]|%s|(?i:nan|inf|infinity|null|none|true|false)\b""" % CALL
# Comments and titles, then an opening bracket or brace. [,1] and [1,] label R's matrices.
_OPENING = re.compile(
    rb"(?P<titles>(?:[ \t]*+(?:#[^\n]*|[A-Za-z][^\n\[]*)?\n)*+)[ \t]*"
    rb"(?:(?P<objects>\[?\s*\{)"
    rb"|(?P<r_vector>\[1\] +[^\s\[])"
    rb"|(?:%s)?(?!\[\d+,\] )\[(?:\n|\s*(?:%s)))" % (CALL, _FIRST_ITEM)
)


def read_text(stream: Stream, hints: Hints, reader: CellReader) -> Numbers:
    source = stream.name
    if stream.starts_with(codecs.BOM_UTF16_LE) or stream.starts_with(codecs.BOM_UTF16_BE):
        chunks = from_utf16(stream.chunks(), source)
    else:
        if stream.starts_with(codecs.BOM_UTF8):
            stream.read(len(codecs.BOM_UTF8))
        chunks = stream.chunks()
    chunks = without_first_lines(hints.skip_rows, with_newlines(chunks, source))
    head, chunks = peek(chunks, _shows_its_kind)

    opening = _OPENING.match(head[:_HEAD_BYTES])
    if opening is None:
        return read_delimited(chunks, hints, source, reader)
    chunks = without_first_lines(opening["titles"].count(b"\n"), chunks)
    if opening["objects"]:
        from actcli.inputs.records import read_records

        return read_records(cut_after(b"}", chunks, source), hints, source, reader)
    if hints.decimal == ",":
        raise UserError(f"{source}: in brackets a comma separates values; leave out --decimal.")
    if opening["r_vector"]:
        chunks = _as_one_list(cut_after(b"\n", chunks, source))
    else:
        # A comment must arrive whole, so it is only a long line that is cut at a comma.
        chunks = cut_after(b"\n", chunks, source, long_lines_at=b", ")
    return read_brackets(chunks, source, reader).picking(hints.columns, source)


def _shows_its_kind(head: bytes, paused: bool) -> bool:
    return len(head) >= _HEAD_BYTES or (
        paused and re.search(rb"(?m)^[^#\n]*[\dnN]", head) is not None
    )


def _as_one_list(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """R starts each line of a vector with the position of its first value."""
    yield b"["
    for chunk in chunks:
        yield re.sub(rb"(?m)^ *\[\d+\]", b" ", chunk)
    yield b"]"
