"""Named columns between commas."""

from __future__ import annotations

import io

from actcli import spelling
from actcli.reports.report import Report
from actcli.writers.cells import write_delimited
from actcli.writers.formats import Format, Sink


def write(report: Report, sink: Sink) -> None:
    from csv import writer

    def quoted(text: str) -> bytes:
        if text.isalnum() or not text:
            return text.encode()
        line = io.StringIO()
        writer(line, lineterminator="").writerow([spelling.csv_safe(text)])
        return line.getvalue().encode()

    write_delimited(report.table(), b",", sink, quoted)


FORMAT = Format(write, (".csv",))
