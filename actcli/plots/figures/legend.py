"""The legend. It stands outside the axes, where it cannot cover a curve."""

from __future__ import annotations

import math
from collections.abc import Sequence

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.figure import Figure

_GAP = 1.06  # a column's width with the space beside it


def add_legend(figure: Figure, handles: Sequence[Artist], labels: Sequence[str]) -> None:
    """Below the axes or else beside them, in the largest type that leaves them most of the room."""
    trial = figure.legend(handles, labels)
    box, page, count = trial.get_window_extent(), figure.bbox, len(labels)
    trial.remove()
    width, height = _GAP * box.width / page.width, box.height / count / page.height  # of one entry

    def scale(columns: int, across: float, up: float) -> float:
        return min(1, across / (columns * width), up / (math.ceil(count / columns) * height))

    choices = range(1, count + 1)
    below = max(choices, key=lambda n: (scale(n, 0.98, 0.25), -math.ceil(count / n), -n))
    beside = max(choices, key=lambda n: scale(n, 0.42, 0.88))
    size_below, size_beside = scale(below, 0.98, 0.25), scale(beside, 0.42, 0.88)
    size = mpl.rcParams["font.size"] * max(size_below, size_beside)
    if size_below >= size_beside:
        figure.legend(handles, labels, loc="outside lower center", ncols=below, fontsize=size)
    else:
        figure.legend(handles, labels, loc="outside right center", ncols=beside, fontsize=size)
