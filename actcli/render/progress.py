"""A progress bar on standard error, for work that turns out to be long."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import TypeVar

_QUIET_SECONDS = 0.5
Item = TypeVar("Item")


def tracked(
    items: Iterable[Item], goal: Callable[[], float | None] | int, cleanup: ExitStack
) -> Iterator[Item]:
    """`cleanup` takes the bar down if the work ends early. A live input shows none."""
    remaining = iter(items)
    began, done = time.monotonic(), 0
    show: Callable[[float | None], None] | None = None
    with cleanup.enter_context(ExitStack()) as bar:
        for item in remaining:
            size = getattr(item, "size", 1)
            if not size:
                bar.close()
                yield item
                yield from remaining
                return
            done += size
            if show is None and time.monotonic() - began > _QUIET_SECONDS:
                show = _start(bar)
            if show:
                show(done / goal if isinstance(goal, int) else goal())
            yield item


def _start(bar: ExitStack) -> Callable[[float | None], None]:
    from rich.console import Console
    from rich.progress import Progress

    progress = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = progress.add_task("Working", total=None)
    bar.enter_context(progress)
    return lambda share: progress.update(task, total=None if share is None else 1, completed=share)
