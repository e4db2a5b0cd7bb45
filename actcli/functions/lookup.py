"""The way from a name that a user types to a function."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from actcli.common import UserError, quoted, suggestion
from actcli.functions.activation import Activation, Definition
from actcli.functions.catalogue import CATALOGUE, CLASSIC, NAMES
from actcli.functions.frameworks import FRAMEWORKS, Meaning

_VECTOR_COMMANDS = {"softmax": "actcli softmax", "logsoftmax": "actcli softmax --log"}


def _folded(name: str) -> str:
    return name.strip().lower().replace("_", "").replace("-", "")


_BY_FOLDED_NAME = {_folded(name): entry for name, entry in NAMES.items()}


def is_softmax(name: str) -> bool:
    """Whether a name means softmax or log-softmax, which are not element-wise."""
    return _folded(name.rpartition(".")[2]) in _VECTOR_COMMANDS


def resolve(text: str) -> Activation:
    """The function that `name:parameter=value` or `framework.name` stands for."""
    name, *assignments = text.split(":")
    if is_softmax(name):
        command = _VECTOR_COMMANDS[_folded(name.rpartition(".")[2])]
        raise UserError(
            f"{name} works on a whole vector, not on each value.",
            f"It has a command: {command} 1 2 3 (--jacobian gives its derivatives).",
        )
    if "(" in name:
        function, _, inside = name.rstrip(")").partition("(")
        definition = resolve(function).definition
        raise UserError(f"a name takes no brackets. {_spelled(definition, inside)}")
    if "." in name and name[0].isalpha():
        full_name, meaning = _framework_meaning(name)
        if meaning.spelling is None:
            raise UserError(f"{full_name} exists, but actcli does not have that function.")
        name, *presets = meaning.spelling.split(":")
        definition = _definition(name)
        given = _settings(definition, assignments)
        label = ":".join([full_name, *(f"{key}={value}" for key, value in given.items())])
        settings = _settings(definition, presets) | given
        return Activation(definition, settings, label, meaning.kink_owners)
    definition = _definition(name)
    return Activation(definition, _settings(definition, assignments))


def resolve_all(names: Sequence[str] | None) -> list[Activation]:
    """The named functions, each once. No name means the classic ones; `all` the catalogue."""
    spelled = [
        each for name in names or CLASSIC for each in (CATALOGUE if name == "all" else [name])
    ]
    return list({each.label: each for each in map(resolve, spelled)}.values())


def framework_variants() -> Iterator[tuple[Activation, Meaning]]:
    """Every element-wise function that a framework names and the catalogue has."""
    for framework, meanings in FRAMEWORKS.items():
        for name, meaning in meanings.items():
            if meaning.spelling and not is_softmax(name):
                yield resolve(f"{framework}.{name}"), meaning


def _definition(name: str) -> Definition:
    if _folded(name) in _BY_FOLDED_NAME:
        return _BY_FOLDED_NAME[_folded(name)]
    if re.fullmatch(r"[-+]?[\d.]+", name):
        raise UserError(
            f"{quoted(name)} stands where a function is due.",
            "Numbers follow the function, as in `actcli eval relu 1 2` or "
            "`actcli table relu --at 1 2`.",
        )
    elsewhere = [
        f"{framework}.{known}"
        for framework, meanings in FRAMEWORKS.items()
        for known, meaning in meanings.items()
        if meaning.spelling and _folded(known) == _folded(name)
    ]
    hint = (
        f" Did you mean '{elsewhere[0]}'?" if elsewhere else suggestion(name, [*NAMES, "softmax"])
    )
    raise UserError(f"unknown function {quoted(name)}.{hint}", "`actcli list` shows them all.")


def _framework_meaning(path: str) -> tuple[str, Meaning]:
    """Modules in between are ignored, so torch.nn.functional.gelu is torch.gelu."""
    prefix, *_, name = path.split(".")
    framework = _folded(prefix)
    if framework not in FRAMEWORKS:
        # A prefix as short as F or nn would match a framework by chance.
        hint = suggestion(prefix, FRAMEWORKS) if len(prefix) > 2 else ""
        raise UserError(
            f"unknown framework {quoted(prefix)}.{hint} The frameworks are {', '.join(FRAMEWORKS)}."
        )
    meanings = FRAMEWORKS[framework]
    # The exact spelling goes first: keras.LeakyReLU and keras.leaky_relu differ.
    matches = [name] if name in meanings else [n for n in meanings if _folded(n) == _folded(name)]
    if not matches:
        hint = suggestion(name, meanings).replace("'", f"'{framework}.", 1)
        raise UserError(f"actcli knows no {quoted(name)} in {framework}.{hint}")
    return f"{framework}.{matches[0]}", meanings[matches[0]]


def _settings(definition: Definition, assignments: Sequence[str]) -> dict[str, str]:
    known = [parameter.name for parameter in definition.parameters]
    settings: dict[str, str] = {}
    for assignment in assignments:
        typed, equals, value = assignment.partition("=")
        key, problem = _folded(typed), ""
        if not known:
            problem = f"{definition.name} has no parameters, but got {quoted(assignment)}."
        elif not equals:
            problem = f"{quoted(assignment)} is not NAME=VALUE."
        elif key not in known:
            problem = f"{definition.name} has no parameter {quoted(typed)}.{suggestion(key, known)}"
        if problem:
            raise UserError(f"{problem} {_spelled(definition, assignment)}")
        if key in settings:
            raise UserError(f"{definition.name}: {key} is set twice.")
        settings[key] = value.strip().replace("\N{MINUS SIGN}", "-")
    return settings


def _spelled(definition: Definition, assignment: str) -> str:
    """How to write what an assignment probably means. It never offers another value."""
    value = assignment.rpartition("=")[2].strip("'\" ")[:40]
    if (relative := f"{definition.name}_{value}") in CATALOGUE:
        return f"Write {relative}"
    shown = value if len(definition.parameters) == 1 and re.search(r"\d", value) else "VALUE"
    return ":".join(
        [f"Write {definition.name}", *(f"{p.name}={shown}" for p in definition.parameters)]
    )
