"""The options of a picture: for `plot`, and for --plot beside a command's table."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated, NamedTuple

from typer import Option

from actcli.common import UserError
from actcli.plots.chart import Bars, Chart
from actcli.plots.saving import parse_look, picture_file

Dark = Annotated[bool, Option("--dark", help="Draw the picture on a dark ground.")]
Size = Annotated[
    str | None,
    Option("--size", metavar="WxH", help="The picture's inches (8x5) or pixels (1920x1080)."),
]
Dpi = Annotated[
    int | None,
    Option("--dpi", metavar="N", min=20, max=2400, help="Pixels per inch. Default: 150."),
]
Title = Annotated[
    str | None, Option("--title", metavar="TEXT", help='The picture\'s title; "" for none.')
]
Save = Callable[[Callable[[], Chart | Bars]], list[str]]


class Picture(NamedTuple):
    plot: Annotated[
        str | None,
        Option("--plot", metavar="FILE", help="Also save a picture: .png, .svg or .pdf."),
    ] = None
    dark: Dark = False
    size: Size = None
    dpi: Dpi = None
    title: Title = None

    @contextmanager
    def open(self) -> Iterator[Save]:
        """Gives a function that builds and saves the picture if one is wanted. It returns notes."""
        if self.plot is None:
            for name, given, usual in zip(self._fields, self, Picture(), strict=True):
                if given != usual:
                    raise UserError(f"--{name} is for a picture. Add --plot FILE.")
            yield lambda build: []
            return
        look = parse_look(self.dark, self.size, self.dpi)
        with ExitStack() as opened:
            draw = opened.enter_context(picture_file(self.plot, look))

            def save(build: Callable[[], Chart | Bars]) -> list[str]:
                content = build()
                name = draw(content if self.title is None else content._replace(title=self.title))
                opened.close()  # in place now, whatever becomes of the table
                return [f"Saved {name}"]

            yield save
