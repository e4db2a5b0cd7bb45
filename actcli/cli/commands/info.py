from actcli.cli.options import Function, Writing
from actcli.reports.properties import explanation_report


def command(name: Function, *, writing: Writing) -> None:
    """Explain one function: its formula, properties and uses.

    \b
    Examples:
      actcli info sigmoid
      actcli info elu:alpha=2
      actcli info jax.gelu
      actcli info softmax
    """
    report = explanation_report(name)
    with writing.open() as output:
        output.write(report)
