"""Results alone, as raw little-endian values."""

from __future__ import annotations

from actcli.reports.report import Report
from actcli.writers.formats import Format, Sink


def write(report: Report, sink: Sink) -> None:
    results = report.alone("bin")
    for block in results.blocks:
        sink.send(results.kind.to_bits(block).tobytes())


FORMAT = Format(write, (".bin", ".raw"), is_binary=True, is_lookup=True)
