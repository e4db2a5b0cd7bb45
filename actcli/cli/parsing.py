"""All contact with Typer's internals: lazy commands, negative numbers and option groups."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from importlib import import_module
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption
from typer.main import get_command

from actcli.common import ArgumentError, UserError, exact_number, quoted, suggestion

JOBS = {
    "Calculate and plot": ("eval", "grad", "table", "plot", "softmax", "solve"),
    "Understand a function": ("list", "info", "depth", "stats"),
    "Judge a kernel or a port": ("diff", "check", "identify"),
    "Set up": ("completions",),
}
COMMANDS = tuple(name for names in JOBS.values() for name in names)
# In a command's help, these groups of options follow its own, in this order.
_HEADINGS = {
    "Rounding": "Number types",
    "Picture": "A picture beside the results",
    "Writing": "Writing results",
    "Reading": "Reading a file or a pipe",
}
# A number or a list of them, where a formula would have an x or a sign such as *.
_NUMBER_START = re.compile(
    r"(?!.*(?:[*^]|(?<![a-z0])x\b))(?:[-+−–]?(?:[\d.]|inf(?:inity)?\b|nan\b|∞)|[\[(])",
    re.IGNORECASE,
)
# -x^2, -2*x, -pi and -clip(x, 0, 1), but not -c x or -oout.csv.
_NEGATED = r"-(?:[^A-Za-z-]|(?:x|e|pi)\b|[^oi][\w.]*[(*^]|(?:onnx|identity).*\()"
_TAKES_MANY = "--at"
_GUESSES = {
    "derivative derive deriv gradient slope": " Derivatives come from `actcli grad FN X`.",
    "compare": " `actcli diff FN FN` measures the gap; `actcli list FN FN` compares properties.",
    "help": " For one command, use `actcli COMMAND --help`; for a function, `actcli info FN`.",
    "graph draw show": " Pictures come from `actcli plot FN`.",
    "inverse root roots": " `actcli solve FN Y` finds where a function takes a value.",
}
command_line: ContextVar[Sequence[str]] = ContextVar("command_line")


def new_app() -> typer.Typer:
    # Typer's rich help would import rich, and its completion would start Python on every TAB.
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    return typer.Typer(add_completion=False, rich_markup_mode=None, context_settings=settings)


def invoke(app: typer.Typer, arguments: Sequence[str]) -> None:
    """Unlike calling the app, this lets every exception through."""
    root = get_command(app)
    command_line.set(["actcli", *arguments])
    with root.make_context("actcli", list(arguments)) as context:
        root.invoke(context)


def message(error: UserError | typer.TyperException) -> str:
    if isinstance(error, ArgumentError):
        return f"--{error.argument.replace('_', '-')} {error.problem}"
    if isinstance(error, UserError):
        return f"{error} {error.command_line_hint}".rstrip()
    context = getattr(error, "ctx", None)
    path = context.command_path if context else "actcli"
    return f"{' '.join(error.format_message().split()).rstrip('.')}. See `{path} --help`."


class LazyGroup(TyperGroup):
    """Imports only the command that runs."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for job, names in JOBS.items():
            summaries = (self.get_command(ctx, name).get_short_help_str(200) for name in names)
            with formatter.section(job):
                formatter.write_dl(
                    [(n.ljust(width), s) for n, s in zip(names, summaries, strict=True)]
                )

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name.startswith("-"):
            return None
        if cmd_name not in COMMANDS:
            from actcli.functions.catalogue import NAMES

            guessed = (pointer for words, pointer in _GUESSES.items() if cmd_name in words.split())
            hint = next(guessed, suggestion(cmd_name, COMMANDS))
            if cmd_name.partition(":")[0].lower() in NAMES:
                hint = f" It is a function: actcli eval {cmd_name} 1 2 3."
            raise UserError(f"no command {quoted(cmd_name)}.{hint} See `actcli --help`.")
        module = import_module(f"actcli.cli.commands.{cmd_name}")
        single = new_app()
        single.command(cmd_name, cls=_NumbersCommand)(_with_groups_spread(module.command))
        return get_command(single)


class _NumbersCommand(TyperCommand):
    """Sorts the words into options and values first, so that -1 and -inf are values."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        headings = getattr(self.callback, "headings", {})
        sections: dict[str, list[Any]] = {
            n: [] for n in ("Arguments", "Options", *_HEADINGS.values())
        }
        for param in self.get_params(ctx):
            own = "Options" if isinstance(param, TyperOption) else "Arguments"
            sections[headings.get(param.name) or own].append(param.get_help_record(ctx))
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        known = {
            name: param
            for param in self.get_params(ctx)
            if isinstance(param, TyperOption)
            for name in (*param.opts, *param.secondary_opts)
        }
        words = list(_words(args, known, ctx.command_path))
        _refuse_repeats(words, known)
        _refuse_stray_numbers(words)
        options: list[str] = []
        values: list[str] = []
        many: list[str] = []
        collecting = False
        for name, value in words:
            if name:
                collecting = name == _TAKES_MANY
                if not collecting:
                    options += [name] if value is None else [name, value]
                elif value is not None:
                    many.append(value)
            elif value is not None:
                collecting = collecting and (not many or _NUMBER_START.match(value) is not None)
                (many if collecting else values).append(value)
        if any(word.option == _TAKES_MANY for word in words):
            options += [_TAKES_MANY, " ".join(many)]
        return super().parse_args(ctx, [*options, "--", *values])


class _Word(NamedTuple):
    """An option with its value if it has one, or an argument. `--` has neither."""

    option: str | None = None
    value: str | None = None


def _words(args: list[str], known: dict[str, TyperOption], path: str) -> Iterator[_Word]:
    remaining = iter(args)
    for word in remaining:
        is_value = not word.startswith("-") or _NUMBER_START.match(word) or re.match(_NEGATED, word)
        if is_value or word in ("-", "--"):
            yield _Word(value=None if word == "--" else word)
            continue
        while word[2:] and word[:2] in known and known[word[:2]].is_flag and word[2] != "-":
            yield _Word(word[:2])  # -dt is -d -t
            word = f"-{word[2:]}"
        name, attached, value = (
            word.partition("=") if word[1] == "-" else (word[:2], word[2:], word[2:])
        )
        if name not in known:
            raise UserError(_unknown_option(word, list(known), args, path))
        if known[name].is_flag and attached:
            raise UserError(f"{name} takes no value. See `{path} --help`.")
        if not attached and (known[name].is_flag or name == _TAKES_MANY):
            yield _Word(name)
            continue
        if not attached:
            if (following := next(remaining, None)) is None or following in known:
                raise UserError(f"{name} needs a value. See `{path} --help`.")
            value = following
        is_float = known[name].type.name == "float"
        if is_float and "/" in value and (ratio := exact_number(value)) is not None:
            value = repr(float(ratio))
        yield _Word(name, value.replace("−", "-") if _NUMBER_START.match(value) else value)


def _refuse_repeats(words: list[_Word], known: dict[str, TyperOption]) -> None:
    """Typer would keep the last and drop the others."""
    seen: dict[TyperOption, str] = {}
    for name, _ in words:
        if name is None or name == _TAKES_MANY or (option := known[name]).multiple:
            continue
        if earlier := seen.get(option):
            if not option.is_flag:
                also = "" if earlier == name else f", once as {earlier}"
                raise UserError(f"{name} is given twice{also}. It takes one value, so keep one.")
            if (earlier in option.opts) != (name in option.opts):
                raise UserError(f"{earlier} and {name} contradict each other. Keep one.")
        seen[option] = name


def _refuse_stray_numbers(words: list[_Word]) -> None:
    """In `1 2 3 -T 0.5 1 2`, the last two may be meant for -T."""
    numbers_before = False
    for word, following in pairwise(words):
        if word.option is None:
            numbers_before = numbers_before or _is_numeric_argument(word)
        elif word.option == _TAKES_MANY:
            continue
        elif numbers_before and _is_number(word.value) and _is_numeric_argument(following):
            raise UserError(
                f"{word.option} takes one value, but {quoted(following.value or '')} follows it. "
                "If that is input, put it with the other numbers."
            )


def _is_numeric_argument(word: _Word) -> bool:
    return word.option is None and _NUMBER_START.match(word.value or "") is not None


def _is_number(text: str | None) -> bool:
    try:
        float((text or "").partition(",")[0])
    except ValueError:
        return False
    return True


def _unknown_option(word: str, known: list[str], args: list[str], path: str) -> str:
    from actcli.functions.catalogue import CATALOGUE
    from actcli.functions.lookup import resolve

    name, _, value = word.partition("=")
    parameter = name.lstrip("-").lower()
    owners = [n for n, d in CATALOGUE.items() if any(p.name == parameter for p in d.parameters)]
    if not owners:
        return f"no such option: {name[:40]}.{suggestion(name, known)} See `{path} --help`."
    function = owners[0]
    for typed in args:
        try:
            function = typed if resolve(typed).spelling.partition(":")[0] in owners else function
        except UserError:
            continue
    value = value or dict(pairwise(args)).get(word, "VALUE")
    return (
        f"no such option: {name}. A parameter is part of the function's name: "
        f"{function}:{parameter}={value}"
    )


def _with_groups_spread(command: Callable[..., None]) -> Callable[..., None]:
    """A parameter whose type is a NamedTuple stands for that tuple's fields as options."""
    own = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in own.items() if hasattr(p.annotation, "_fields")}
    spread = [
        field.replace(kind=inspect.Parameter.KEYWORD_ONLY)
        for name, parameter in own.items()
        for field in (_fields(groups[name]) if name in groups else [parameter])
    ]

    def call(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(*(given.pop(field) for field in group._fields))
        command(**given)

    call.__doc__ = command.__doc__
    headings = {field: _HEADINGS.get(g.__name__) for g in groups.values() for field in g._fields}
    vars(call)["headings"] = headings
    call.__signature__ = inspect.Signature(spread)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in spread}
    return call


def _fields(group: Any) -> list[inspect.Parameter]:
    kind, defaults = inspect.Parameter.KEYWORD_ONLY, group._field_defaults
    return [
        inspect.Parameter(name, kind, default=defaults[name], annotation=annotation)
        for name, annotation in inspect.get_annotations(group).items()
    ]


class Slot(NamedTuple):
    """An option or an argument, as shell completion needs to know it."""

    flags: Sequence[str]  # empty for an argument
    metavar: str
    help: str
    arity: Literal["flag", "one", "many"]
    choices: Sequence[str]


def command_tree(app: typer.Typer) -> Iterator[tuple[str, str, list[Slot]]]:
    """Name, summary and slots: first of the app itself, then of each command."""
    root: Any = get_command(app)
    for command in (root, *(root.get_command(None, name) for name in COMMANDS)):
        slots = [
            Slot(
                [*param.opts, *param.secondary_opts] if isinstance(param, TyperOption) else [],
                param.metavar or param.name.upper(),
                param.help or "",
                "flag"
                if getattr(param, "is_flag", False)
                else "many"
                if param.nargs < 0
                else "one",
                [str(choice) for choice in getattr(param.type, "choices", ())],
            )
            for param in command.params
        ]
        yield command.name, command.get_short_help_str(100), slots
