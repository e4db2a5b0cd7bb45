"""Computing on several cores. NumPy releases the GIL, so threads are enough."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context

from actcli.common import Array

# Each thread holds a block's temporaries, and more of them would wait on the GIL or the disk.
_MAX_THREADS = 3


def parallel_map(compute: Callable[[Array], Array], blocks: Iterable[Array]) -> Iterator[Array]:
    """In order, a few blocks ahead of the caller. Not for live inputs."""
    threads = min(os.cpu_count() or 1, _MAX_THREADS)
    pending: deque[Future[Array]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for block in blocks:
            # The context carries NumPy's error settings.
            pending.append(pool.submit(copy_context().run, compute, block))
            if len(pending) > threads:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
