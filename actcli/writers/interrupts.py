"""Ctrl-C, a kill or a hang-up: undo what is half done, then die by the signal.

The handler raises nothing, because an import or a finaliser can swallow an exception.
"""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_pending: list[Callable[[], object]] = []


def handle_interrupts() -> None:
    for number in signal.Signals:
        stops = number.name in ("SIGINT", "SIGTERM", "SIGHUP")
        if stops and signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _die)
    if os.name == "posix":
        os.register_at_fork(after_in_child=_pending.clear)


@contextmanager
def on_interrupt(undo: Callable[[], object]) -> Iterator[None]:
    _pending.append(undo)
    try:
        yield
    finally:
        _pending.remove(undo)


def _die(number: int, _: object) -> None:
    for undo in _pending:
        with suppress(OSError):
            undo()
    # A shell stops its loop only if the command died by the signal.
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # the first process of a container survives its own signal
