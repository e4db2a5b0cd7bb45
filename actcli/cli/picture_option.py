"""--plot, for the commands whose main result is a table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from actcli.plots.chart import Bars, Chart


@contextmanager
def optional_picture(
    path: str | None,
) -> Iterator[Callable[[Callable[[], Chart | Bars]], list[str]]]:
    """Gives a function that builds and saves the picture if one is wanted, and returns notes."""
    if path is None:
        yield lambda build: []
        return
    from actcli.plots.chart import Look
    from actcli.plots.saving import picture_file

    with ExitStack() as opened:
        draw = opened.enter_context(picture_file(path, Look()))

        def save(build: Callable[[], Chart | Bars]) -> list[str]:
            name = draw(build())
            opened.close()  # in place now, whatever becomes of the table
            return [f"Saved {name}"]

        yield save
