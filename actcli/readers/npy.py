"""NumPy's .npy files, from a file or a pipe, in constant memory and never unpickled."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib import format as npy_format

from actcli.common import Array, UserError
from actcli.readers.numbers import Numbers, in_blocks
from actcli.readers.stream import Stream

_READ_VALUES = 1 << 17
_BAND_VALUES = 1 << 21
_MAPPED_VALUES = 1 << 19
_Box = tuple[slice, ...]


def read_npy(stream: Stream) -> Numbers:
    shape, fortran_order, dtype = _header(stream)
    if dtype.hasobject:
        raise UserError(
            f"{stream.name} holds pickled Python objects, which actcli never loads. "
            "Save an array of numbers."
        )
    if dtype.kind not in "fiu":
        raise UserError(
            f"{stream.name} holds {dtype} values, not real numbers. "
            "Convert them first, with array.astype('float32')."
        )
    count = math.prod(shape)
    if count <= 0 or min(shape, default=1) < 0:
        raise UserError(f"{stream.name} holds no numbers: its shape is {shape}.")
    if stream.size is not None:
        spare = stream.size - stream.file.tell() - count * dtype.itemsize
        if spare:
            raise _truncated(stream, shape) if spare < 0 else _overlong(stream)
    if fortran_order and len(shape) > 1:
        blocks = _transposed(stream, shape, dtype)
    else:
        blocks = (_as_float64(np.frombuffer(data, dtype)) for data in _data(stream, shape, dtype))
    return Numbers(blocks, shape, dtype=dtype.name if dtype.char in "efd" else None)


def _header(stream: Stream) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    file: Any = stream
    try:
        with warnings.catch_warnings(action="ignore"):
            version = npy_format.read_magic(file)
            if version == (1, 0):
                return npy_format.read_array_header_1_0(file)
            if version in ((2, 0), (3, 0)):  # they differ only in the encoding of field names
                return npy_format.read_array_header_2_0(file)
    except Exception:  # NumPy's parser raises many types, down to the tokeniser's own
        raise UserError(f"{stream.name}: the .npy header is damaged or truncated.") from None
    raise UserError(
        f"{stream.name} is a .npy of version {version[0]}.{version[1]}, and actcli reads 1.0, 2.0 "
        "and 3.0. Save it again with numpy.save."
    )


def _truncated(stream: Stream, shape: tuple[int, ...]) -> UserError:
    return UserError(f"{stream.name} is truncated: it ends before its shape {shape} is filled.")


def _overlong(stream: Stream) -> UserError:
    return UserError(f"{stream.name} goes on after its array ends. Save one array per file.")


def _as_float64(values: np.ndarray[Any, Any]) -> Array:
    return values.astype(np.float64, copy=False)


def _data(stream: Stream, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Iterator[bytes]:
    count = math.prod(shape)
    for start in range(0, count, _READ_VALUES):
        size = min(_READ_VALUES, count - start) * dtype.itemsize
        if len(data := stream.read(size)) < size:
            raise _truncated(stream, shape)
        yield data
    if stream.read(1):
        raise _overlong(stream)


def _transposed(stream: Stream, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Iterator[Array]:
    """Row order from column order. A pipe cannot seek, so it goes to a temporary file first."""
    import tempfile

    with tempfile.TemporaryFile() as spool:
        file: Any = stream.file
        if stream.size is None:
            spool.writelines(_data(stream, shape, dtype))
            spool.seek(0)
            file = spool
        offset = file.tell()
        for box in _tiles(tuple(slice(0, size) for size in shape), shape, _BAND_VALUES):
            band = np.empty([side.stop - side.start for side in box])
            # The file holds the transpose in row order.
            for tile in _tiles(box[::-1], shape[::-1], _MAPPED_VALUES):
                # A fresh mapping each time lets go of the pages that the last one touched.
                stored = np.memmap(file, dtype, "r", offset, shape[::-1])
                band.T[_within(box[::-1], tile)] = stored[tile]
            yield from in_blocks(band)


def _tiles(box: _Box, shape: tuple[int, ...], limit: int) -> Iterator[_Box]:
    """Cuts a box, in row order, into parts that each span at most `limit` values of the array."""
    stride = math.prod(shape[1:])
    step = max(1, limit // stride)
    for start in range(box[0].start, box[0].stop, step):
        for rest in [box[1:]] if stride <= limit else _tiles(box[1:], shape[1:], limit):
            yield slice(start, min(start + step, box[0].stop)), *rest


def _within(box: _Box, tile: _Box) -> _Box:
    return tuple(slice(t.start - b.start, t.stop - b.start) for b, t in zip(box, tile, strict=True))
