"""From raw chunks to UTF-8 chunks that end where a line or a number ends.

Empty chunks mark pauses, and every step passes them on.
"""

from __future__ import annotations

import codecs
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

import numpy as np

from actcli.common import UserError

MAX_LINE_BYTES = 64 * 2**20
_LONG_LINE_BYTES = 1 << 15
NEWLINE = ord("\n")


def from_utf16(chunks: Iterable[bytes], source: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder("utf-16")()
    try:
        for chunk in chunks:
            if (text := decoder.decode(chunk)) or not chunk:
                yield text.encode()
        decoder.decode(b"", final=True)
    except UnicodeError:
        raise UserError(f"{source} starts as UTF-16, but is damaged or cut short.") from None


def with_newlines(chunks: Iterable[bytes], source: str) -> Iterator[bytes]:
    """CRLF and CR become LF, also when a chunk ends between the two."""
    after_return = False
    for chunk in chunks:
        if b"\0" in chunk:
            raise UserError(
                f"{source} is a binary file (it holds NUL bytes), not text or .npy. "
                "Save it as CSV in UTF-8, or with numpy.save."
            )
        if not chunk:
            yield chunk
            continue
        rest = chunk.removeprefix(b"\n") if after_return else chunk
        after_return = chunk.endswith(b"\r")
        if b"\r" in rest:
            rest = rest.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if rest:
            yield rest


def cut_after(
    ending: bytes, chunks: Iterable[bytes], source: str, long_lines_at: bytes = b""
) -> Iterator[bytes]:
    """Chunks in UTF-8 that end with `ending`, or where there is none, with a stand-in for it."""
    held: list[bytes] = []
    size = 0
    for chunk in chunks:
        end = chunk.rfind(ending) + 1
        if not end and size + len(chunk) > _LONG_LINE_BYTES:
            end = max((chunk.rfind(stand_in) + 1 for stand_in in long_lines_at), default=0)
        if end:
            yield as_utf8(b"".join([*held, memoryview(chunk)[:end]]))
            held, size = [], 0
        elif not chunk:
            yield chunk
        held.append(chunk[end:])
        size += len(chunk) - end
        if size > MAX_LINE_BYTES:
            raise UserError(
                f"{source} has a line of more than {MAX_LINE_BYTES >> 20} MiB, the limit. "
                "Write one value per line, or use .npy."
            )
    if size:
        yield as_utf8(b"".join([*held, b"\n"]))


def as_utf8(chunk: bytes) -> bytes:
    if chunk.isascii():
        return chunk
    from ftfy import guess_bytes

    return guess_bytes(chunk)[0].encode()


def peek(
    chunks: Iterable[bytes], enough: Callable[[bytes, bool], bool]
) -> tuple[bytes, Iterator[bytes]]:
    """The start of the input, up to where `enough(start, paused)` holds, and the whole input."""
    remaining = iter(chunks)
    head, pause = b"", []
    for chunk in remaining:
        head += chunk
        if enough(head, not chunk):
            pause = [] if chunk else [chunk]
            break
    return head, chain([head] if head else [], pause, remaining)


def without_first_lines(count: int, chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Skipped lines become blank, so that the others keep their numbers."""
    for chunk in chunks:
        if count and chunk:
            *skipped, rest = chunk.split(b"\n", min(count, len(chunk)))
            count -= len(skipped)
            chunk = b"\n" * len(skipped) + (b"" if count else rest)
            if not chunk:
                continue
        yield chunk


def count_lines(chunk: bytes) -> int:
    """Several times faster than bytes.count."""
    return int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == NEWLINE))
