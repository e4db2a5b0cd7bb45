"""The bar chart of a softmax."""

from __future__ import annotations

import numpy as np

from actcli.functions.softmax import Sampler
from actcli.plots.chart import Bars
from actcli.reports.distributions import Distributions

_MAX_BARS = 30


def bars_chart(given: Distributions) -> Bars:
    logits = given.one_vector("--plot")
    results = [given.computed(logits, 1, sampler) for sampler in given.samplers]
    shown = given.worth_showing(results, _MAX_BARS)
    labels = [str(name) for name in given.shown_classes(shown)]
    shares = np.array([result.probabilities[0] for result in results])
    rest = np.delete(shares, shown, axis=1)
    shares = shares[:, shown]
    if others := int(rest.any(axis=0).sum()):
        labels.append(f"{others:,} others")
        shares = np.column_stack([shares, rest.sum(axis=1)])
    groups = [f"T = {sampler.temperature:g}" for sampler in given.samplers]
    common = given.samplers[0]._replace(temperature=1) if len(groups) > 1 else given.samplers[0]
    settings = [
        f"{name.replace('_', '-')} {value if isinstance(value, str) else f'{value:g}'}"
        for (name, value), usual in zip(common._asdict().items(), Sampler(), strict=True)
        if value != usual
    ]
    return Bars(
        labels, dict(zip(groups, shares.tolist(), strict=True)), ", ".join(["Softmax", *settings])
    )
