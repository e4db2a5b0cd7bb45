"""The one way in for a file or a pipe, whatever it holds."""

from __future__ import annotations

from actcli.common import UserError
from actcli.readers.cells import CellReader
from actcli.readers.numbers import Hints, Numbers
from actcli.readers.stream import Stream

_OTHER_FORMATS = {
    b"PK\x03\x04": "a zip archive (.npz, .xlsx or .pt)",
    b"\x1f\x8b": "compressed with gzip",
    b"\x80\x04\x95": "a pickle, which actcli never loads",
    b"\x80\x05\x95": "a pickle, which actcli never loads",
}


def read_file(stream: Stream, hints: Hints, reader: CellReader) -> Numbers:
    if stream.starts_with(b"\x93NUMPY"):
        from actcli.readers.npy import read_npy

        return read_npy(stream).picking(hints.columns, stream.name)
    for magic, description in _OTHER_FORMATS.items():
        if stream.starts_with(magic):
            raise UserError(
                f"{stream.name} is a binary file: {description}. Give actcli text or one .npy."
            )
    from actcli.readers.background import read_ahead
    from actcli.readers.text import read_text

    numbers = read_text(stream, hints, reader)
    numbers.blocks = read_ahead(numbers.blocks, reader)
    return numbers
