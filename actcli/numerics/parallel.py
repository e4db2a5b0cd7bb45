"""Computing on several cores. NumPy releases the GIL, so threads are enough."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import copy_context
from typing import TypeVar

Block = TypeVar("Block")
Result = TypeVar("Result")
# Values in an input of known length; text, whose length is not known, never reaches it.
WORTH_THREADS = 1_000_000
# Each thread holds a block's temporaries, and more of them would wait on the GIL or the disk.
_MAX_THREADS = 3


def parallel_map(compute: Callable[[Block], Result], blocks: Iterable[Block]) -> Iterator[Result]:
    """In order, a few blocks ahead of the caller. Not for live inputs."""
    from concurrent.futures import Future, ThreadPoolExecutor

    threads = min(os.cpu_count() or 1, _MAX_THREADS)
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            # The context carries NumPy's error settings.
            pending.append(pool.submit(copy_context().run, compute, block))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
