"""Options that name inputs to be read side by side: --x, --y and --with."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Annotated, NamedTuple

from typer import Option

from actcli.cli.options import Reading
from actcli.common import Array, UserError, quoted
from actcli.functions.activation import Activation
from actcli.functions.lookup import resolve
from actcli.numerics.precision import number_type
from actcli.readers.aligned import Aligned, Block, Feed, broadcast, paired, side_by_side
from actcli.readers.numbers import Numbers
from actcli.writers.output import Output

With = Annotated[
    list[str] | None,
    Option(
        "--with",
        metavar="NAME=SOURCE",
        help="Read a parameter's value for each x, broadcast as in NumPy. Repeatable.",
    ),
]


class Pairs(NamedTuple):
    x: Annotated[
        str | None,
        Option("--x", metavar="SOURCE", help="The inputs: FILE, FILE:KEY or FILE.bin:TYPE."),
    ] = None
    y: Annotated[
        str | None, Option("--y", metavar="SOURCE", help="The outputs, in the shape of --x.")
    ] = None

    @contextmanager
    def open(
        self,
        reading: Reading,
        output: Output,
        dtype: str | None,
        function: Activation | None = None,
        parameters: Sequence[str] | None = None,
        out_dtype: str | None = None,
    ) -> Iterator[Aligned]:
        """From --x and --y, or else from two columns of --input or standard input."""
        with ExitStack() as stack:
            if self.x is None and self.y is None:
                pairs = stack.enter_context(reading.open(None, output, dtype)).as_pairs()
                x = Numbers((), pairs.shape[:-1], stored=pairs.stored)
                each = stack.enter_context(
                    open_parameters(parameters, function, x, reading, output, dtype)
                )
                blocks = (
                    Block(rows.x[:, 0], rows.x[:, 1], rows.each)
                    for rows in side_by_side(pairs.rows(), None, each, columns=2)
                )
                yield Aligned(blocks, x.shape, x.stored, x.stored)
                return
            if self.x is None or self.y is None:
                raise UserError("--x and --y go together: name the inputs and the outputs.")
            if reading.input is not None or reading.column:
                raise UserError(
                    "--x and --y take the place of --input and --column. "
                    "Pick a column as in --x data.csv:NAME."
                )
            reading = reading._replace(input=self.x)
            _read_pipe_once([self.x, self.y, *_sources(parameters, function).values()])
            x = stack.enter_context(reading.open(None, output, dtype))
            y = stack.enter_context(reading.open_beside(self.y, output, out_dtype or dtype))
            x, outputs = paired(x, y)
            each = stack.enter_context(
                open_parameters(parameters, function, x, reading, output, dtype)
            )
            yield Aligned(side_by_side(x.blocks, outputs, each), x.shape, x.stored, y.stored)


def resolve_with(text: str, parameters: Sequence[str] | None) -> Activation:
    """A formula needs no value of its own for a name that --with gives."""
    with suppress(UserError):
        return resolve(text)
    head, colon, settings = text.partition(":")
    given = {setting.partition("=")[0].strip() for setting in settings.split(":")}
    names = dict.fromkeys(each.partition("=")[0].strip() for each in parameters or ())
    stand_ins = "".join(f":{name}=1" for name in names if name not in given)
    function = resolve(head + stand_ins + colon + settings)
    return function._replace(label=function.label.replace(stand_ins, "", 1))


@contextmanager
def open_parameters(
    parameters: Sequence[str] | None,
    function: Activation | None,
    x: Numbers | None,
    reading: Reading,
    output: Output,
    dtype: str | None,
    values: Sequence[str] | None = None,
) -> Iterator[dict[str, Feed]]:
    """What --with names, in step with x. `values` are the arguments that x may have come from."""
    sources, feeds = _sources(parameters, function), {}
    if not values or list(values) == ["-"]:
        _read_pipe_once([reading.input or "-", *sources.values()])
    with ExitStack() as stack:
        for name, source in sources.items():
            if x is None or function is None:
                raise UserError("--with gives a value for each x, and this formula has no x.")
            given = stack.enter_context(reading.open_beside(source, output, dtype))
            if not (kind := number_type(dtype)).is_integer:  # a parameter is never a code
                given.blocks = map(kind.rounded, given.blocks)
            given.blocks = _allowed(given, name, function)
            feeds[name] = broadcast(given, f"--with {name}", x)
        yield feeds


def _sources(parameters: Sequence[str] | None, function: Activation | None) -> dict[str, str]:
    sources: dict[str, str] = {}
    for text in parameters or ():
        typed, _, source = text.partition("=")
        if not source or function is None:
            raise UserError(f"--with takes NAME=SOURCE, as in alpha=a.npy, not {quoted(text)}.")
        name = function.parameter_named("with", typed.strip())
        if name == "x":
            raise UserError("--with is for parameters, and x is the input.")
        if name in sources:
            raise UserError(f"--with names {name} twice.")
        sources[name] = source
    return sources


def _read_pipe_once(sources: Sequence[str]) -> None:
    if sum(source.partition(":")[0] == "-" for source in sources) > 1:
        raise UserError("only one source can be standard input. Name a file for the others.")


def _allowed(given: Numbers, name: str, function: Activation) -> Iterator[Array]:
    """Holds the values to the range that the catalogue gives the parameter."""
    domain = next((each.domain for each in function.declared if each.name == name), "any number")

    def checked(block: Array) -> Array:
        if domain != "any number":
            wrong = block[block <= 0 if domain == "positive" else block < 0]
            if wrong.size:
                raise UserError(f"--with {name} holds {wrong[0]:g}, but it must be {domain}.")
        return block

    return map(checked, given.blocks)
