from actcli.analysis.description import explain
from actcli.cli.options import Function, Writing
from actcli.render.report import Report, as_list, from_rows


def command(name: Function, *, writing: Writing) -> None:
    """Explain one function: its formula, properties and uses.

    \b
    Examples:
      actcli info sigmoid
      actcli info elu:alpha=2
      actcli info jax.gelu
      actcli info softmax
    """
    page = explain(name)
    rows = [{"property": key, "value": text} for key, text in page.items()]
    with writing.open() as output:
        output.write(Report(lambda: from_rows(rows), screen=lambda: as_list(page)))
