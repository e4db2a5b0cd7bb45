"""From what a user types as FN to a function: a name, a framework's name or a formula."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import TYPE_CHECKING

from actcli.common import UserError, exact_number, folded_name, quoted, suggestion
from actcli.functions import frameworks
from actcli.functions.activation import Activation, Definition, parameter_value
from actcli.functions.catalogue import CATALOGUE, CLASSIC, NAMES
from actcli.functions.curve import Curve

if TYPE_CHECKING:
    from actcli.formulas.tree import Node

MAX_PRIMES, MAX_FUNCTIONS = 4, 1000
_VECTOR_COMMANDS = {"softmax": "actcli softmax", "logsoftmax": "actcli softmax --log"}
_BY_FOLDED_NAME = {folded_name(name): entry for name, entry in NAMES.items()}
_LABEL = r"\s*([^\W\d][\w .+-]*?)\s*(?:\(x\))?\s*=(?!=)"


def is_softmax(name: str) -> bool:
    """Whether a name means softmax or log-softmax, which are not element-wise."""
    return folded_name(name.rpartition(".")[2]) in _VECTOR_COMMANDS


def resolve(text: str) -> Activation:
    """The function that `[label=]name-or-formula[:parameter=value]...[primes]` stands for."""
    labelled = re.match(_LABEL, text) if "=" in text.partition(":")[0] else None
    body = text[labelled.end() if labelled else 0 :].strip().replace("″", "''").replace("′", "'")
    head, *assignments = body.rstrip("'").split(":")
    primes = len(body) - len(body.rstrip("'")) + len(head) - len(head.rstrip("'"))
    if primes > MAX_PRIMES:
        raise UserError(f"a function takes at most {MAX_PRIMES} primes, not {primes}.")
    found = _resolved(head.rstrip("'").strip(), _settings(assignments))
    if primes:
        label, spelling = (primed(each, primes) for each in (found.label, found.spelling))
        found = found._replace(f=found.f.derived(primes), label=label, spelling=spelling)
    return found._replace(label=labelled[1]) if labelled else found


def primed(text: str, primes: int) -> str:
    head, colon, rest = text.partition(":")
    is_one_term = re.fullmatch(r"([\w.]+(\([^()]*\))?)'*|\(.*\)'+", head)
    return (text if is_one_term or not primes else f"({head}){colon}{rest}") + "'" * primes


def resolve_all(names: Sequence[str] | None) -> list[Activation]:
    """The named functions, each once. No name means the classic ones; `all` the catalogue."""
    found: dict[str, Activation] = {}
    for name in names or CLASSIC:
        if re.fullmatch(r"[-+]?[\d.]+", name):
            raise UserError(
                f"{quoted(name)} stands where a function is due.",
                f"Numbers follow --at, as in `actcli table relu --at 1 2`; y={name} is a constant.",
            )
        for function in map(resolve, CATALOGUE) if name == "all" else _each_value(name):
            if found.setdefault(function.label, function).spelling != function.spelling:
                raise UserError(f"two different functions have the label {quoted(function.label)}.")
    return list(found.values())


def _each_value(text: str) -> Iterator[Activation]:
    """leaky_relu:alpha=0.1,0.3 is a function for each value."""
    head, *assignments = text.rstrip("'").split(":")
    primes = text[len(text.rstrip("'")) :]
    parts = [assignment.partition("=") for assignment in assignments]
    lists = [[key + sign + value for value in values.split(",")] for key, sign, values in parts]
    if math.prod(map(len, lists)) > MAX_FUNCTIONS:
        raise UserError(f"the lists of values make more than {MAX_FUNCTIONS:,} functions.")
    for chosen in product(*lists):
        function = resolve(":".join([head, *chosen]) + primes)
        varied = [each for each, options in zip(chosen, lists, strict=True) if len(options) > 1]
        if varied and re.match(_LABEL, head):
            function = function._replace(label=":".join([function.label, *varied]))
        yield function


def framework_variants() -> Iterator[tuple[Activation, frameworks.Meaning]]:
    """Every element-wise function that a framework names and actcli has."""
    for name, meaning in frameworks.all_names():
        if meaning.spelling and not is_softmax(name):
            yield resolve(name), meaning


def _settings(assignments: Sequence[str]) -> dict[str, str]:
    """A value without a name gets an empty one, so that the function can say what is due."""
    settings: dict[str, str] = {}
    for assignment in assignments:
        key, _, value = assignment.rpartition("=")
        if key.strip() in settings:
            raise UserError(f"{key.strip() or 'a parameter'} is set twice.")
        settings[key.strip()] = value.strip().replace("\N{MINUS SIGN}", "-")
    return settings


def _resolved(head: str, settings: Mapping[str, str]) -> Activation:
    if is_softmax(head):
        command = _VECTOR_COMMANDS[folded_name(head.rpartition(".")[2])]
        raise UserError(
            f"{head} works on a whole vector, not on each value.",
            f"It has a command: {command} 1 2 3 (--plot FILE draws it, and --jacobian gives its "
            "derivatives).",
        )
    if definition := _definition(head):
        return _from_catalogue(definition, settings)
    if re.fullmatch(r"[A-Za-z_]\w*(\.[A-Za-z_][\w-]*)+", head):
        return _from_framework(head, settings)
    words = head.split("-")
    if re.fullmatch(r"[A-Za-z_][\w-]*", head) and not {"x", "e", "pi", *settings} & set(words):
        raise _unknown(head)
    return _from_formula(head, settings)


def _definition(name: str) -> Definition | None:
    return None if name.startswith("-") else _BY_FOLDED_NAME.get(folded_name(name))


def _unknown(name: str) -> UserError:
    from actcli.formulas.parser import FUNCTIONS

    elsewhere = [
        known
        for known, meaning in frameworks.all_names()
        if meaning.spelling and folded_name(known.rpartition(".")[2]) == folded_name(name)
    ]
    hint = suggestion(name, [*NAMES, "softmax", *FUNCTIONS])
    if elsewhere or name.lower() in (*FUNCTIONS, "ln"):
        hint = f" Did you mean '{elsewhere[0] if elsewhere else name.lower() + '(x)'}'?"
    return UserError(f"unknown function {quoted(name)}.{hint}", "`actcli list` shows them all.")


def _from_catalogue(definition: Definition, given: Mapping[str, str]) -> Activation:
    parameters = definition.parameters
    named = {_parameter_name(definition, key, value): value for key, value in given.items()}
    if len(named) < len(given):
        raise UserError(f"{definition.name}: a parameter is set twice.")
    settings = {p.name: named.get(p.name, p.default) for p in parameters}
    values = {p.name: p.value(settings[p.name], definition.name) for p in parameters}
    changed = [p.name for p in parameters if values[p.name] != exact_number(p.default)]
    spelling = ":".join([definition.name, *(f"{name}={settings[name]}" for name in changed)])
    if definition.kernel:
        kernel = definition.kernel(*values.values())
        f = Curve(lambda: _catalogue_tree(definition.name), values, kernel)
    else:
        f = _curve(_catalogue_tree(definition.name), values)
    return Activation(f, spelling, spelling, settings, definition, definition.form)


def _parameter_name(definition: Definition, typed: str, value: str) -> str:
    known = [parameter.name for parameter in definition.parameters]
    if folded_name(typed) in known:
        return folded_name(typed)
    if not known:
        problem = f"{definition.name} has no parameters."
    elif not typed:
        problem = f"{quoted(value)} is not NAME=VALUE."
    else:
        problem = f"{definition.name} has no parameter {quoted(typed)}.{suggestion(typed, known)}"
    # A name from elsewhere may mean something else, so only a bare value is carried over.
    shown = value if len(known) == 1 and not typed and exact_number(value) else "VALUE"
    hint = ":".join([f" Write {definition.name}", *(f"{name}={shown}" for name in known)])
    raise UserError(
        problem + (frameworks.hint(definition.name, typed, value) or hint * bool(known))
    )


def _from_framework(path: str, given: Mapping[str, str]) -> Activation:
    full_name, meaning = frameworks.meaning_of(path)
    found = resolve(meaning.spelled(full_name, given))
    for index, owner in enumerate(meaning.kink_owners):
        if found.f.kernel and index < len(found.f.kernel.joints):
            found.f.kernel.joints[index] = found.f.kernel.joints[index]._replace(owner=owner)
    return found._replace(label=":".join([full_name, *map("=".join, given.items())]))


def _from_formula(text: str, settings: Mapping[str, str]) -> Activation:
    from actcli.formulas.expression import check_constants
    from actcli.formulas.parser import parse

    for name, value in settings.items():
        if not name.isidentifier() or name == "x":
            raise UserError(f"{quoted(f'{name}={value}'.lstrip('='))} does not set a parameter.")
    values = {name: parameter_value("the formula", name, v) for name, v in settings.items()}
    tree = parse(text, values, _Library(values))
    if unused := [name for name in values if name not in tree.names]:
        advice = f" Inside a call, write NAME(x, {unused[0]}=VALUE)" * (tree.op == "call")
        raise UserError(f"the formula {quoted(text)} has no {quoted(unused[0])}.{advice}")
    f = _curve(tree, values)
    if not f.kernel:
        check_constants(f.expression())
    spelling = ":".join([" ".join(text.split()), *map("=".join, settings.items())])
    return Activation(f, spelling, spelling, settings)


def _curve(tree: Node, values: Mapping[str, Fraction]) -> Curve:
    """One call on x is that function itself, with its kernel and its convention at kinks."""
    from actcli.formulas.tree import X

    call = tree
    if call.op == "*" and _constant(call.args[0], values) == 1:
        call = call.args[1]
    kernel = None
    if call.op in CATALOGUE or call.op == "exp":
        kernel = resolve(call.op).f.kernel if call.args == (X,) else None
    elif call.op == "call" and call.args[1] is X:
        name, keys = call.value
        texts = [_setting(each, values) for each in call.args[2:]]
        if None not in texts and not name.endswith("'"):
            kernel = _resolved(name, dict(zip(keys, map(str, texts), strict=True))).f.kernel
    return Curve(lambda: tree, values, kernel)


def _constant(node: Node, values: Mapping[str, Fraction]) -> Fraction | None:
    from actcli.formulas.rewriting import plain
    from actcli.formulas.tree import number, substituted

    result = plain(substituted(node, {name: number(value) for name, value in values.items()}))
    return Fraction(result.value) if result.op == "number" else None


def _setting(node: Node, values: Mapping[str, Fraction]) -> str | None:
    """A keyword's value as it would stand after a colon, if it is a number or a word."""
    if node.op == "word":
        return str(node.value)
    value = _constant(node, values)
    if value is None or abs(value) > 1e300:
        return None
    return repr(float(value)) if float(value) == value else str(value)


@cache
def _catalogue_tree(name: str) -> Node:
    from actcli.formulas.parser import parse
    from actcli.formulas.tree import number, substituted

    definition = CATALOGUE[name]
    names = [*(parameter.name for parameter in definition.parameters), *definition.constants]
    tree = parse(definition.formula, names, _Library({}))
    return substituted(tree, {key: number(value) for key, value in definition.constants.items()})


class _Library:
    """Gives a formula the body of each name that FN takes."""

    def __init__(self, values: Mapping[str, Fraction]) -> None:
        self._values = values

    def knows(self, function: str) -> bool:
        return _definition(function) is not None or "." in function

    def body(self, function: str, argument: Node, keywords: Mapping[str, Node]) -> Node:
        from actcli.formulas.tree import number, substituted

        name = function.rstrip("'")
        if not self.knows(name) and not is_softmax(name):
            raise _unknown(name)
        texts = {key: _setting(node, self._values) for key, node in keywords.items()}
        fixed = {key: text for key, text in texts.items() if text is not None}
        f = resolve(":".join([function, *map("=".join, fixed.items())])).f
        meanings = {key: number(value) for key, value in f.parameters.items()}
        if definition := _definition(name):
            meanings |= {_parameter_name(definition, k, ""): node for k, node in keywords.items()}
        elif any(node.names for node in keywords.values()) or len(fixed) < len(texts):
            raise UserError(f"{name} takes only numbers as its parameters.")
        tree = f.expression(free=frozenset(f.parameters)).tree if f.primes else f.tree
        return substituted(tree, {**meanings, "x": argument})
