"""NumPy's .npy files, from a file or a pipe, in constant memory and never unpickled."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib import format as npy_format

from actcli.common import Array, UserError
from actcli.inputs.numbers import Numbers, in_blocks
from actcli.inputs.stream import Stream

_READ_VALUES = 1 << 17
_BAND_VALUES = 1 << 21
_MAPPED_VALUES = 1 << 19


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
    if stream.size is not None and stream.size - stream.file.tell() < count * dtype.itemsize:
        raise _truncated(stream, shape)
    if fortran_order and len(shape) > 1:
        blocks = _transposed(stream, shape, dtype)
    else:
        blocks = (_as_float64(np.frombuffer(data, dtype)) for data in _data(stream, shape, dtype))
    return Numbers(blocks, shape, dtype=dtype.name if dtype.char in "efd" else None)


def _header(stream: Stream) -> tuple[tuple[int, ...], bool, np.dtype[Any]]:
    file: Any = stream
    try:
        with warnings.catch_warnings(action="ignore"):
            if npy_format.read_magic(file) == (1, 0):
                return npy_format.read_array_header_1_0(file)
            return npy_format.read_array_header_2_0(file)
    except Exception:  # NumPy's parser raises many types, down to the tokeniser's own
        raise UserError(f"{stream.name}: the .npy header is damaged or truncated.") from None


def _truncated(stream: Stream, shape: tuple[int, ...]) -> UserError:
    return UserError(f"{stream.name} is truncated: it ends before its shape {shape} is filled.")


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
        raise UserError(f"{stream.name} goes on after its array ends. Save one array per file.")


def _transposed(stream: Stream, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Iterator[Array]:
    """Row order from column order. A pipe cannot seek, so it goes to a temporary file first."""
    import tempfile

    with tempfile.TemporaryFile() as spool:
        file: Any = stream.file
        if stream.size is None:
            spool.writelines(_data(stream, shape, dtype))
            spool.seek(0)
            file = spool
        offset, count = file.tell(), math.prod(shape)
        band_rows = max(1, _BAND_VALUES * shape[0] // count)
        group = max(1, _MAPPED_VALUES * shape[-1] // count)
        for row in range(0, shape[0], band_rows):
            band = np.empty((min(band_rows, shape[0] - row), *shape[1:]))
            for column in range(0, shape[-1], group):
                # A fresh mapping each time lets go of the pages that the last one touched.
                stored = np.memmap(file, dtype, "r", offset, shape, order="F")
                columns = slice(column, column + group)
                band[..., columns] = stored[row : row + band_rows, ..., columns]
            yield from in_blocks(band)
