"""All contact with Typer's internals: lazy commands, negative numbers and option groups."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterator, Sequence
from importlib import import_module
from typing import Any, Literal, NamedTuple

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption
from typer.main import get_command

from actcli.common import UserError, quoted, suggestion

COMMANDS = (
    *("eval", "grad", "table", "plot", "softmax", "list", "info"),
    *("depth", "diff", "check", "identify", "completions"),
)
_NUMBER_START = re.compile(r"[-+−–]?(?:[\d.]|inf(?:inity)?\b|nan\b|∞)|[\[(]", re.IGNORECASE)
_TAKES_MANY = "--at"


def new_app() -> typer.Typer:
    # Typer's rich help would import rich, and its completion would start Python on every TAB.
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    return typer.Typer(add_completion=False, rich_markup_mode=None, context_settings=settings)


def invoke(app: typer.Typer, arguments: Sequence[str]) -> None:
    """Unlike calling the app, this lets every exception through."""
    root = get_command(app)
    with root.make_context("actcli", list(arguments)) as context:
        root.invoke(context)


def message(error: UserError | typer.TyperException) -> str:
    if isinstance(error, UserError):
        return str(error)
    context = getattr(error, "ctx", None)
    path = context.command_path if context else "actcli"
    return f"{' '.join(error.format_message().split()).rstrip('.')}. See `{path} --help`."


class LazyGroup(TyperGroup):
    """Imports only the command that runs."""

    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name.startswith("-"):
            return None
        if cmd_name not in COMMANDS:
            from actcli.functions.registry import NAMES

            hint = suggestion(cmd_name, COMMANDS)
            if cmd_name.partition(":")[0].lower() in NAMES:
                hint = f" It is a function: actcli eval {cmd_name} 1 2 3."
            raise UserError(f"no command {quoted(cmd_name)}.{hint} See `actcli --help`.")
        module = import_module(f"actcli.cli.commands.{cmd_name}")
        single = new_app()
        single.command(cmd_name, cls=_NumbersCommand)(_with_groups_spread(module.command))
        return get_command(single)


class _NumbersCommand(TyperCommand):
    """Sorts the words into options and values first, so that -1 and -inf are values."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        takes_value = {
            name: not param.is_flag
            for param in self.get_params(ctx)
            if isinstance(param, TyperOption)
            for name in (*param.opts, *param.secondary_opts)
        }
        options: list[str] = []
        values: list[str] = []
        many: list[str] = []
        words, collecting = iter(args), False
        for word in words:
            if word == "--":
                continue
            is_number = _NUMBER_START.match(word) is not None
            if is_number or word == "-" or not word.startswith("-"):
                collecting = collecting and (is_number or not many)
                (many if collecting else values).append(word)
                continue
            name, equals, attached = (
                word.partition("=") if word[1] == "-" else (word[:2], word[2:], "")
            )
            if name not in takes_value:
                raise UserError(_unknown_option(word, list(takes_value), args, ctx.command_path))
            collecting = name == _TAKES_MANY
            if collecting:
                many += [attached] if equals else []
                options += [name, ""]
            elif takes_value[name] and not equals:
                if (value := next(words, None)) is None or value in takes_value:
                    raise UserError(f"{name} needs a value. See `{ctx.command_path} --help`.")
                options += [name, value.replace("−", "-") if _NUMBER_START.match(value) else value]
            else:
                options.append(word)
        if _TAKES_MANY in options:
            options += [_TAKES_MANY, " ".join(many)]
        return super().parse_args(ctx, [*options, "--", *values])


def _unknown_option(word: str, known: list[str], args: list[str], path: str) -> str:
    from actcli.functions.registry import CATALOGUE, resolve

    name, _, value = word.partition("=")
    parameter = name.lstrip("-").lower()
    owners = [n for n, d in CATALOGUE.items() if any(p.name == parameter for p in d.parameters)]
    if not owners:
        return f"no such option: {name[:40]}.{suggestion(name, known)} See `{path} --help`."
    function = owners[0]
    for typed in args:
        try:
            function = typed if resolve(typed).definition.name in owners else function
        except UserError:
            continue
    value = value or next(iter(args[args.index(word) + 1 :]), "VALUE")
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
