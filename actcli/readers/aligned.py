"""Inputs that are read side by side: x, a kernel's outputs, and parameters for each element."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from actcli.common import Array


class Block(NamedTuple):
    """Flat arrays of one length, in row order. Empty ones mark a pause in a live input."""

    x: Array
    y: Array | None
    each: Mapping[str, Array]  # by the name of the parameter


class Aligned(NamedTuple):
    blocks: Iterable[Block]
    shape: tuple[int, ...]  # of x; the first length is -1 while it is unknown
    x_dtype: str | None  # the type that it was stored in; None for text
    y_dtype: str | None
