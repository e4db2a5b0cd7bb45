"""The bar chart of a softmax."""

from __future__ import annotations

from actcli.functions.softmax import Sampler
from actcli.plots.chart import Bars
from actcli.reports.softmax import Distributions

_MAX_BARS = 30


def bars_chart(distributions: Distributions) -> Bars:
    result = distributions.one_vector("--plot")
    shown, remaining = distributions.most_probable(result, _MAX_BARS)
    labels = [str(name) for name in distributions.classes(shown)]
    shares = result.probabilities[0, shown].tolist()
    if remaining is not None:
        labels.append(f"{distributions.size - len(shown):,} others")
        shares.append(remaining)
    settings = [
        f"{name.replace('_', '-')} {value:g}"
        for (name, value), usual in zip(
            distributions.sampler._asdict().items(), Sampler(), strict=True
        )
        if value != usual
    ]
    return Bars(labels, shares, ", ".join(["softmax", *settings]))
