"""A Markdown table."""

from __future__ import annotations

from itertools import chain

import numpy as np

from actcli import spelling
from actcli.reports.report import Column, Report, columns_of
from actcli.writers.cells import with_rows
from actcli.writers.formats import Format, Sink


def write(report: Report, sink: Sink) -> None:
    table = report.table()
    row = ""
    for batch in with_rows(table):
        columns = columns_of(batch)
        cells = [_rounded(column, sink.digits or spelling.TABLE_DIGITS) for column in columns]
        if not row:
            names = [spelling.markdown_safe(name) for name in table.names]
            is_text = [isinstance(column[0], str) for column in columns]
            # Rows are written as they come, so the first batch sets the widths.
            widths = [max(3, len(name), *map(len, c)) for name, c in zip(names, cells, strict=True)]
            layout = list(zip(widths, is_text, strict=True))
            row = "| " + " | ".join(f"%{-n if text else n}s" for n, text in layout) + " |\n"
            rule = (":" + "-" * (n - 1) if text else "-" * (n - 1) + ":" for n, text in layout)
            sink.send((row % tuple(names) + row % tuple(rule)).encode())
        sink.send(
            (row * len(batch[0]) % tuple(chain.from_iterable(zip(*cells, strict=True)))).encode()
        )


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


FORMAT = Format(write, (".md", ".markdown"))
