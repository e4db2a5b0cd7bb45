"""plain, csv, json and markdown. Each turns a report into pieces of UTF-8, as its rows come."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import TypeAlias

import numpy as np
import orjson

from actcli.render import spelling
from actcli.render.report import Batch, Column, Report, Table, columns_of

Pieces: TypeAlias = "Iterator[bytes | memoryview]"


def plain(report: Report, digits: int | None) -> Pieces:
    if report.bare is None:
        yield from _delimited(report.table(), b"\t", digits, _plain_text)
        return
    width = report.bare.shape[-1] if len(report.bare.shape) > 1 else 1
    column = 0
    for block in report.bare.blocks:
        if block.size:
            yield spelling.delimited(block, width, b"\t", digits, column)
            column = (column + block.size) % width


def csv(report: Report, digits: int | None) -> Pieces:
    from csv import writer

    def quoted(text: str) -> bytes:
        if text.isalnum() or not text:
            return text.encode()
        line = io.StringIO()
        writer(line, lineterminator="").writerow([spelling.csv_safe(text)])
        return line.getvalue().encode()

    return _delimited(report.table(), b",", digits, quoted)


def json(report: Report, digits: int | None) -> Pieces:
    table = report.table()
    fields = (_json_text(name).replace(b"%", b"%%") + b": %s" for name in _unique(table.names))
    row = b",\n  {" + b", ".join(fields) + b"}"
    opening = b"["
    for batch in _with_rows(table):
        text = row * len(batch[0]) % tuple(_cells(batch, digits, _json_text, quote=b'"'))
        yield opening + text[1:]
        opening = b","
    yield b"[]\n" if opening == b"[" else b"\n]\n"


def markdown(report: Report, digits: int | None) -> Pieces:
    table = report.table()
    row = ""
    for batch in _with_rows(table):
        columns = columns_of(batch)
        cells = [_rounded(column, digits or spelling.TABLE_DIGITS) for column in columns]
        if not row:
            names = [spelling.markdown_safe(name) for name in table.names]
            is_text = [isinstance(column[0], str) for column in columns]
            # Rows are written as they come, so the first batch sets the widths.
            widths = [max(3, len(name), *map(len, c)) for name, c in zip(names, cells, strict=True)]
            layout = list(zip(widths, is_text, strict=True))
            row = "| " + " | ".join(f"%{-n if text else n}s" for n, text in layout) + " |\n"
            rule = (":" + "-" * (n - 1) if text else "-" * (n - 1) + ":" for n, text in layout)
            yield (row % tuple(names) + row % tuple(rule)).encode()
        yield (row * len(batch[0]) % tuple(chain.from_iterable(zip(*cells, strict=True)))).encode()


def _rounded(column: Column, digits: int) -> list[str]:
    if column.dtype.kind != "f":
        return [
            spelling.readable(cell, digits)
            if isinstance(cell, float)
            else spelling.markdown_safe(str(cell))
            for cell in column.tolist()
        ]
    cells = spelling.listed(column, digits)[1:-1].decode().split(",")
    size, off_whole = np.abs(column), np.abs(column - np.rint(column))
    may_look_whole = (off_whole <= size * 10.0 ** (1 - digits)) & (
        (off_whole > 0) | (size >= 10**digits)
    )
    for index in np.flatnonzero(may_look_whole).tolist():
        cells[index] = spelling.readable(column[index], digits)
    return cells


def _plain_text(text: str) -> bytes:
    return spelling.printable(text).encode()


def _json_text(text: str) -> bytes:
    return orjson.dumps(text.encode(errors="replace").decode())


def _unique(names: Sequence[str]) -> list[str]:
    """A repeated key would lose a column when the JSON is read."""
    seen: dict[str, int] = {}
    for name in names:
        key = name
        while key in seen:
            seen[name] += 1
            key = f"{name}.{seen[name]}"
        seen[key] = 1
    return list(seen)


def _with_rows(table: Table) -> Iterator[Batch]:
    return (batch for batch in table.batches if len(batch[0]))


def _delimited(
    table: Table, separator: bytes, digits: int | None, text: Callable[[str], bytes]
) -> Pieces:
    header = separator.join(map(text, table.names)) + b"\n"
    width = len(table.names)
    for batch in _with_rows(table):
        if header:  # held back, so that an error in the first rows leaves no output
            yield header
            header = b""
        if _all_floats(batch):
            yield spelling.delimited(np.column_stack(batch).reshape(-1), width, separator, digits)
        else:
            row = separator.join([b"%s"] * width) + b"\n"
            yield row * len(batch[0]) % tuple(_cells(batch, digits, text))


def _all_floats(batch: Batch) -> bool:
    return all(part.dtype.kind == "f" for part in batch)


def _cells(
    batch: Batch, digits: int | None, text: Callable[[str], bytes], quote: bytes = b""
) -> list[bytes]:
    """Every cell, row after row."""

    def numbers(values: Column) -> list[bytes]:
        return spelling.listed(values.reshape(-1), digits, quote)[1:-1].split(b",")

    def mixed(column: Column) -> list[bytes]:
        return [text(c) if isinstance(c, str) else numbers(np.array([c]))[0] for c in column]

    if _all_floats(batch):
        return numbers(np.column_stack(batch))
    columns = columns_of(batch)
    cells = [b""] * (len(columns) * len(batch[0]))
    for index, column in enumerate(columns):
        cells[index :: len(columns)] = mixed(column) if column.dtype == object else numbers(column)
    return cells
