"""Charts drawn with matplotlib, without pyplot and without a display."""

from __future__ import annotations

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any, BinaryIO

import matplotlib as mpl
from matplotlib.figure import Figure

from actcli.common import UserError
from actcli.plots.chart import Bars, Chart, Look, Panel
from actcli.plots.figures.panels import DARK, LIGHT, Theme, draw_panel, point_text
from actcli.spelling import printable, readable
from actcli.writers.terminal import say

MAX_PIXELS = 100_000_000
_LEGEND_INSIDE, _LEGEND_COLUMN = 4, 16  # lines


def draw(content: Chart | Bars, look: Look, file: BinaryIO, kind: str) -> None:
    theme = DARK if look.dark else LIGHT
    width, height = look.size or _natural_size(content)
    if kind == "png" and width * height * look.dpi**2 > MAX_PIXELS:
        raise UserError(
            f"the picture would have more than {MAX_PIXELS:,} pixels, the limit. "
            "Lower --dpi or --size."
        )
    # Matplotlib warns of missing glyphs and cramped layouts, and still draws the picture.
    with (
        mpl.rc_context(_settings(theme)),
        warnings.catch_warnings(record=True, action="always") as heard,
    ):
        figure = Figure(figsize=(width, height), dpi=look.dpi, layout="constrained")
        if content.title:
            title = textwrap.fill(printable(content.title), int(width * 8), max_lines=4)
            figure.suptitle(title, fontsize=15)
        if isinstance(content, Bars):
            _draw_bars(figure, content, theme)
        elif len(content.cells) == 1:
            _draw_overlay(figure, content, theme)
        else:
            _draw_grid(figure, content, theme)
        picture = io.BytesIO()
        figure.savefig(picture, format=kind)
    file.write(picture.getvalue())
    if any("missing from" in str(warning.message) for warning in heard):
        say("note", "the font lacks some characters. Set font.family in a matplotlibrc file.")


def _settings(theme: Theme) -> Any:
    inked = ("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor")
    papered = ("figure.facecolor", "axes.facecolor", "legend.facecolor")
    return {
        **dict.fromkeys(inked, theme.ink),
        **dict.fromkeys(papered, theme.paper),
        **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), theme.faint),
        **dict.fromkeys(("grid.color", "legend.edgecolor"), theme.grid),
        "font.size": 12,
        "figure.constrained_layout.w_pad": 0.1,
        "figure.constrained_layout.h_pad": 0.08,
        "text.parse_math": False,
        "text.usetex": False,
        "axes.axisbelow": True,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "savefig.bbox": None,
        "savefig.dpi": "figure",
    }


def _grid_columns(chart: Chart) -> int:
    count, stacked = len(chart.cells), len(chart.cells[0])
    at_most = math.ceil(math.sqrt(count * stacked * 1.6))
    return math.ceil(count / math.ceil(count / at_most))


def _natural_size(content: Chart | Bars) -> tuple[float, float]:
    if isinstance(content, Bars):
        return 8, max(3, 1.5 + (0.18 + 0.18 * len(content.shares)) * len(content.labels))
    panels = content.cells[0]
    if len(content.cells) == 1:
        lines = _line_count(_legend_labels(panels[0]))
        beside = 0 if lines <= _LEGEND_INSIDE else 2.5 * math.ceil(lines / _LEGEND_COLUMN)
        return 8 + beside, (5 if lines <= _LEGEND_COLUMN else 6) + 2.2 * (len(panels) - 1)
    columns = _grid_columns(content)
    rows = math.ceil(len(content.cells) / columns)
    return max(8, 2.7 * columns), 0.6 + rows * max(2.3, 0.5 + 1.5 * len(panels), 3.4 / rows)


def _draw_overlay(figure: Figure, chart: Chart, theme: Theme) -> None:
    panels = chart.cells[0]
    stack = figure.subplots(len(panels), sharex=True, squeeze=False)[:, 0]
    handles, *_ = (draw_panel(a, p, chart, theme) for a, p in zip(stack, panels, strict=True))
    stack[-1].set_xlabel(chart.x_label)
    figure.align_ylabels()
    labels = _legend_labels(panels[0])
    if _line_count(labels) > _LEGEND_INSIDE:
        columns = math.ceil(_line_count(labels) / _LEGEND_COLUMN)
        figure.legend(handles, labels, loc="outside right center", ncols=columns, frameon=False)
    elif labels != [chart.title]:
        stack[0].legend(handles, labels, loc="best")


def _legend_labels(panel: Panel) -> list[str]:
    shared = len(panel.series) > 1
    return [
        "\n".join([printable(s.label), *(point_text(t, ", ") for t in s.tangents if shared)])
        for s in panel.series
    ]


def _line_count(labels: Sequence[str]) -> int:
    return sum(label.count("\n") + 1 for label in labels)


def _draw_grid(figure: Figure, chart: Chart, theme: Theme) -> None:
    columns, stacked = _grid_columns(chart), len(chart.cells[0])
    grid = figure.add_gridspec(math.ceil(len(chart.cells) / columns) * stacked, columns)
    for index, panels in enumerate(chart.cells):
        row, column = divmod(index, columns)
        for level, panel in enumerate(panels):
            axes = figure.add_subplot(grid[row * stacked + level, column])
            draw_panel(axes, panel, chart, theme, small=True)
            if level == 0:
                axes.set_title(_cell_title(panels), fontsize=12)
            if column:
                axes.set_ylabel("")
            axes.tick_params(labelbottom=level == stacked - 1)
        if index + columns >= len(chart.cells):
            axes.set_xlabel(chart.x_label)


def _cell_title(panels: Sequence[Panel]) -> str:
    label = printable(panels[0].series[0].label)
    return label if len(label) <= 24 else label.replace(":", "\n", 1)


def _draw_bars(figure: Figure, bars: Bars, theme: Theme) -> None:
    axes = figure.add_subplot()
    places = range(len(bars.labels))
    height = 0.8 / len(bars.shares)
    for index, (name, shares) in enumerate(bars.shares.items()):
        middles = [place - 0.4 + (index + 0.5) * height for place in places]
        drawn = axes.barh(middles, shares, height, color=theme.palette[index], label=name)
        size = 12 if len(bars.shares) == 1 else 9
        axes.bar_label(drawn, [readable(share, 3) for share in shares], padding=4, fontsize=size)
    if len(bars.shares) > 1:
        figure.legend(loc="outside right center", frameon=False)
    labels = [printable(label) for label in bars.labels]
    axes.set_yticks(places, [text if len(text) <= 30 else text[:29] + "…" for text in labels])
    axes.set_ylim(len(places) - 0.4, -0.6)
    axes.set_xlim(0, min(1.0, 1.15 * max(map(max, bars.shares.values()))))
    axes.set_xlabel("probability")
    axes.grid(axis="x")
