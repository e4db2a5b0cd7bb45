"""One set of axes: curves, dots, asymptotes and tangents."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnchoredText
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from actcli.plots.chart import LARGEST_DRAWN, Chart, Panel, Series, Tangent
from actcli.spelling import readable


class Theme(NamedTuple):
    paper: str
    ink: str
    faint: str
    grid: str
    palette: Sequence[str]


# Okabe and Ito's colours for colour-blind readers, with yellow darkened on white.
_BOTH = ("#009E73", "#CC79A7")
LIGHT = Theme(
    "white", "#1a1a1a", "#777777", "#e6e6e6",
    ("#0072B2", "#D55E00", *_BOTH, "#E69F00", "#56B4E9", "#000000", "#9A8F00"),
)  # fmt: skip
DARK = Theme(
    "#16181d", "#eeeeee", "#999999", "#30343c",
    ("#56B4E9", "#E69F00", *_BOTH, "#F0E442", "#D55E00", "#FFFFFF", "#2F84C4"),
)  # fmt: skip
_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5)))


def draw_panel(
    axes: Axes, panel: Panel, chart: Chart, theme: Theme, small: bool = False
) -> list[Line2D]:
    """Returns the line of each series, for a legend."""
    _scale(axes, panel, chart, theme)
    lines = [_draw_series(axes, series, panel, theme, small) for series in panel.series]
    axes.set_ylabel(panel.y_label)
    axes.grid()
    if panel.note:
        note = AnchoredText(panel.note, "upper right", prop={"size": "small"}, frameon=False)
        axes.add_artist(note).set_in_layout(False)
    if small:
        axes.tick_params(labelsize=9)
        axes.locator_params(nbins=4)
    return lines


def _scale(axes: Axes, panel: Panel, chart: Chart, theme: Theme) -> None:
    # Matplotlib's logarithmic labels are mathtext, which is switched off for users' titles.
    plain = FuncFormatter(lambda value, _: f"{value:g}".replace("-", "\N{MINUS SIGN}"))
    if panel.y_scale == "linear":
        low, high = panel.y_limits()
        axes.set_ylim(low - 0.07 * (high - low), high + 0.07 * (high - low))
        axes.axhline(0, color=theme.faint, linewidth=1, zorder=1)
    else:
        axes.set_yscale(panel.y_scale, **({"linthresh": 1} if panel.y_scale == "symlog" else {}))
        axes.yaxis.set_major_formatter(plain)
        axes.yaxis.set_minor_formatter(NullFormatter())
        _set_log_limits(axes, panel)
    if chart.x_scale == "count":
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    elif chart.x_scale == "symlog":
        axes.set_xscale("symlog", linthresh=1)
        axes.xaxis.set_major_formatter(plain)
        axes.locator_params(axis="x", numticks=9)
    elif panel.series[0].style != "points":
        stacked = next(cell for cell in chart.cells if any(each is panel for each in cell))
        spans = [series.x for each in stacked for series in each.series]
        axes.set_xlim(min(x[0] for x in spans), max(x[-1] for x in spans))
        axes.axvline(0, color=theme.faint, linewidth=1, zorder=1)


def _set_log_limits(axes: Axes, panel: Panel) -> None:
    y = np.concatenate([series.drawable() for series in panel.series])
    positive = y[y > 0] if (y > 0).any() else np.ones(1)
    # Tick marks are computed well past the limits, and must not overflow there.
    high = float(np.clip(positive.max(), 1e-190, 1e200))
    if panel.y_scale == "symlog":
        axes.set_ylim(0, max(1, 3 * high))
    else:
        axes.set_ylim(float(np.clip(positive.min(), 1e-200, high)) / 4, high * 4)


def _draw_series(axes: Axes, series: Series, panel: Panel, theme: Theme, small: bool) -> Line2D:
    lap, index = divmod(series.colour, len(theme.palette))
    colour = theme.palette[index]
    if series.style == "histogram":
        return _draw_histogram(axes, series, colour)
    crowded = small or len(panel.series) > len(theme.palette)
    (line,) = axes.plot(
        series.x,
        series.drawable(),
        color=colour,
        linestyle="none"
        if series.style == "points"
        else _DASHES[0 if small else lap % len(_DASHES)],
        marker="" if series.style == "line" else ".",
        markersize=4 if series.style == "points" else 7,
        # Each curve is thinner than the one below it, so that shared stretches show both.
        linewidth=1.9 if crowded else _layered_width(series, panel),
        solid_joinstyle="miter",
        clip_on=series.style != "points",
    )
    if len(panel.series) <= len(theme.palette):
        for level in series.levels:
            axes.axhline(level, color=colour, linestyle=(0, (4, 4)), linewidth=1, zorder=1.5)
    for dot in series.dots:
        if abs(dot.y) <= LARGEST_DRAWN:
            face = colour if dot.filled else theme.paper
            axes.plot(dot.x, dot.y, "o", color=colour, mfc=face, mew=1.6, ms=5 if crowded else 7.5,
                      zorder=3 + dot.filled)  # fmt: skip
    for tangent in series.tangents:
        if axes.get_ylim()[0] <= tangent.y <= axes.get_ylim()[1]:
            alone = len(panel.series) == 1
            _draw_tangent(axes, tangent, colour, theme.ink if alone else colour, theme)
            if alone:  # several labels would cover each other, so the legend holds them
                _label_point(axes, tangent, series, colour, theme, small)
    return line


def _draw_histogram(axes: Axes, series: Series, colour: str) -> Line2D:
    """Outlined and lightly filled, so that several can overlap."""
    x, y = np.repeat(series.x, 2), np.pad(np.repeat(series.y, 2), 1)
    axes.fill_between(x, y, color=colour, alpha=0.35, linewidth=0)
    return axes.plot(x, y, color=colour, linewidth=1.2)[0]


def _layered_width(series: Series, panel: Panel) -> float:
    above = sum(other.colour > series.colour for other in panel.series)
    return 2.5 if len(panel.series) == 1 else 1.9 + 1.4 * above / (len(panel.series) - 1)


def _draw_tangent(axes: Axes, tangent: Tangent, colour: str, ink: str, theme: Theme) -> None:
    left, right = axes.get_xlim()
    run = np.array([left - right, right - left]) / 5
    for slope in tangent.slopes:
        axes.plot(tangent.x + run, tangent.y + slope * run, color=ink, lw=1.2, ls="--", zorder=4)
    axes.plot(tangent.x, tangent.y, "D", color=colour, mec=theme.ink, zorder=5, clip_on=False)


def _label_point(
    axes: Axes, tangent: Tangent, series: Series, colour: str, theme: Theme, small: bool
) -> None:
    """In a corner that the curve leaves free, and inside the axes."""
    across, up = axes.transLimits.transform((tangent.x, tangent.y))
    step = (series.x[-1] - series.x[0]) / 100
    before, after = np.interp([tangent.x - step, tangent.x + step], series.x, series.y)
    rising, below = after >= before, up > 0.5
    if not 0.25 < across < 0.75 and 0.2 < up < 0.8:
        below = rising == (across < 0.5)
    rightward = below == rising if 0.25 < across < 0.75 else across < 0.5
    label = axes.annotate(
        point_text(tangent, "\n"),
        (tangent.x, tangent.y),
        xytext=(10 if rightward else -10, -10 if below else 10),
        textcoords="offset points",
        ha="left" if rightward else "right",
        va="top" if below else "bottom",
        fontsize=8 if small else 10.5,
        bbox={"boxstyle": "round,pad=0.25", "fc": theme.paper, "ec": colour, "alpha": 0.9},
        zorder=6,
    )
    label.set_in_layout(False)


def point_text(tangent: Tangent, separator: str) -> str:
    text = f"({readable(tangent.x)}, {readable(tangent.y, 4)})"
    if tangent.slopes:
        text += f"{separator}slope " + " | ".join(readable(slope, 4) for slope in tangent.slopes)
    return text.replace("-", "\N{MINUS SIGN}")
