"""Which rows a terminal table shows, and when."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from actcli.render.drawing import Drawer
from actcli.render.report import Batch, Report, Screen, as_screen

MAX_ROWS = 200


def table(report: Report, digits: int | None, terminal: bool) -> Iterator[bytes]:
    screens = report.screen() if report.screen else as_screen(report.table())
    for index, screen in enumerate(screens if isinstance(screens, list) else [screens]):
        drawer = Drawer(screen.title, digits or screen.digits, terminal)
        yield b"\n" * bool(index)
        yield from _rows(screen, drawer)
    yield drawer.lines(report.notes)


def _rows(screen: Screen, drawer: Drawer) -> Iterator[bytes]:
    kept: Batch = []
    count = 0
    for batch in screen.batches:
        if len(batch[0]):
            count += len(batch[0])
            kept = [_ends(parts) for parts in zip(*filter(None, (kept, batch)), strict=True)]
        elif count:
            yield drawer.rows(screen.present(kept), count - len(kept[0]), live=True)
            kept, count = [], 0
    if count:
        yield drawer.rows(screen.present(kept), count - len(kept[0]))
    yield drawer.lines(screen.footer)


def _ends(parts: Batch) -> np.ndarray:
    rows = np.concatenate(parts)
    half = MAX_ROWS // 2
    return rows if len(rows) <= MAX_ROWS else np.concatenate([rows[:half], rows[-half:]])
