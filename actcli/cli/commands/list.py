from actcli.analysis.description import summary
from actcli.cli.options import Functions, Writing
from actcli.functions.activation import Activation
from actcli.functions.registry import resolve_all
from actcli.render.report import Report, as_screen, from_rows

_KEY = (
    "vanishes: the gradient tends to 0.  dead: it is exactly 0.  C1: f'' breaks.",
    "cost: comparisons, arithmetic, or how many transcendental calls.",
    "`actcli info FN` explains one function, softmax too.",
)


def command(names: Functions = None, *, writing: Writing) -> None:
    """Compare the properties of all functions, or of those named.

    \b
    Examples:
      actcli list
      actcli list relu elu:alpha=2 gelu -f markdown
    """
    functions = resolve_all(names or ["all"])
    with writing.open() as output:
        output.write(
            Report(
                lambda: from_rows([summary(function) for function in functions]),
                screen=lambda: as_screen(from_rows([_brief(f) for f in functions]), footer=_KEY),
            )
        )


def _brief(function: Activation) -> dict[str, object]:
    """A row that fits in 80 columns."""
    row = summary(function, digits=3)
    cost = {"compare": "cmp", "arithmetic": "arith"}.get(str(row["cost"]), str(row["cost"]))
    return {
        "function": row["function"],
        "range": row["range"],
        "centred": row["zero_centred"],
        "saturates": row["saturates"],
        "vanishes": row["vanishing_gradient"],
        "dead": str(row["dead_region"]).replace("middle", "mid"),
        "smooth": str(row["smoothness"]).replace("smooth", "yes"),
        "cost": cost.split()[0],
        "init": row["initialisation"],
    }
