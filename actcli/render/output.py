"""Choosing the format, and writing a report in it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Literal, TypeAlias, TypeVar

from actcli.common import UserError
from actcli.render import terminal, text_formats
from actcli.render.files import Destination, destination
from actcli.render.report import Report

Format: TypeAlias = Literal["table", "plain", "csv", "json", "markdown", "npy"]
Item = TypeVar("Item")

_BY_SUFFIX: dict[str, Format] = {
    ".csv": "csv",
    ".json": "json",
    ".md": "markdown",
    ".markdown": "markdown",
    ".npy": "npy",
}
# Plain text under one of these names would be a broken file.
_NOT_OURS = ".png .svg .pdf .jpg .jpeg .xlsx .xls .ods .npz .pt .parquet .html .gz .zip .jsonl"


class Output:
    def __init__(
        self, target: Destination, chosen: Format | None, digits: int | None, cleanup: ExitStack
    ) -> None:
        self._target, self._digits, self._cleanup = target, digits, cleanup
        self.descriptor = target.file.fileno()
        self._on_terminal = target.file.isatty()
        self._format = chosen or ("table" if self._on_terminal else "plain")
        if self._format == "npy" and self._on_terminal:
            raise UserError(".npy is binary. Write it to a file with -o, or into a pipe.")
        if self._format == "npy" and digits:
            raise UserError("--digits is for text; .npy stores every bit. --dtype narrows it.")

    def track(
        self, items: Iterable[Item], goal: Callable[[], float | None] | int
    ) -> Iterable[Item]:
        """Shows progress on a terminal, unless rows are already scrolling by on it.

        `goal` is the total count of values or steps, or gives the share that is done.
        """
        if not os.isatty(2) or (self._on_terminal and self._format != "table"):
            return items
        from actcli.render.progress import tracked

        return tracked(items, goal, self._cleanup)

    def write(self, report: Report) -> None:
        file = self._target.file
        if self._format == "npy":
            from actcli.render.npy_format import write_npy

            write_npy(report, file, self._target.rewindable)
        else:
            for piece in self._pieces(report):
                file.write(piece)
                file.flush()  # the next piece may have to wait for a live input
        if self._format != "table":
            for note in report.notes:
                terminal.say("note", note)

    def _pieces(self, report: Report) -> text_formats.Pieces:
        if self._format == "table":
            from actcli.render.screen import table

            return table(report, self._digits, self._on_terminal)
        pieces: text_formats.Pieces = getattr(text_formats, self._format)(report, self._digits)
        return pieces


@contextmanager
def open_output(path: str | None, chosen: Format | None, digits: int | None) -> Iterator[Output]:
    suffix = os.path.splitext(path or "")[1].lower()
    if chosen is None and suffix in _NOT_OURS.split():
        raise UserError(
            f"cannot write {path}: results are not saved as {suffix}. "
            "Use .txt, .tsv, .csv, .json, .md or .npy."
        )
    with destination(path) as target, ExitStack() as cleanup:
        yield Output(target, chosen or _BY_SUFFIX.get(suffix), digits, cleanup)
