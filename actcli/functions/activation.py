"""What one declaration holds, and a declared function with its parameters set."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, NamedTuple

from actcli.common import ArgumentError, UserError
from actcli.functions.piecewise import Owner, Piecewise


class Parameter(NamedTuple):
    name: str
    default: str
    meaning: str
    domain: Literal["any number", "positive", "0 or more"] = "any number"
    # For a learned parameter: a shape whose derivatives are taken with respect to it.
    learned: Callable[..., Piecewise] | None = None

    def allows(self, value: Fraction) -> bool:
        return {"any number": True, "positive": value > 0, "0 or more": value >= 0}[self.domain]


@dataclass(repr=False, eq=False)
class Definition:
    """One entry of the catalogue. Used as a decorator on the function that builds its shape."""

    formula: str
    derivative: str
    cost: Literal["none", "compare", "arithmetic"] | int  # a number counts transcendental calls
    initialisation: Literal["xavier", "he", "lecun"]
    strengths: str
    weaknesses: str
    uses: str
    aliases: tuple[str, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    build: Callable[..., Piecewise] = Piecewise

    def __call__(self, build: Callable[..., Piecewise]) -> Definition:
        return replace(self, build=build)

    @property
    def name(self) -> str:
        return self.build.__name__


class Activation:
    """A definition with values for its parameters. `f` computes it."""

    def __init__(
        self,
        definition: Definition,
        settings: Mapping[str, str],
        label: str | None = None,
        kink_owners: tuple[Owner, ...] = (),
    ) -> None:
        self.definition = definition
        self.settings = {p.name: settings.get(p.name, p.default) for p in definition.parameters}
        self._values = [self._checked(parameter) for parameter in definition.parameters]
        changed = [
            f"{parameter.name}={self.settings[parameter.name]}"
            for parameter, value in zip(definition.parameters, self._values, strict=True)
            if value != _number(parameter.default)
        ]
        self.spelling = ":".join([definition.name, *changed])
        self.label = label or self.spelling
        # With the defaults spelled out too, as a picture's legend needs it.
        self.full_label = label or ":".join(
            [definition.name, *map("=".join, self.settings.items())]
        )
        self.f = definition.build(*self._values)
        for index, (joint, owner) in enumerate(zip(self.f.joints, kink_owners, strict=False)):
            self.f.joints[index] = joint._replace(owner=owner)

    def _checked(self, parameter: Parameter) -> Fraction:
        text = self.settings[parameter.name]
        problem = f"{self.definition.name}: {parameter.name}={text[:40]} is not allowed: it must be"
        try:
            value = _number(text)
        except (ValueError, ArithmeticError):
            raise UserError(f"{problem} a finite number or a fraction, as in 0.2 or 1/5.") from None
        if not parameter.allows(value):
            raise UserError(f"{problem} {parameter.domain}.")
        # Within these bounds no product of a parameter and an exponential overflows.
        if value and not 1e-50 <= abs(value) <= 1e50:
            raise UserError(f"{problem} between 1e-50 and 1e50 in size.")
        return value

    def with_respect_to(self, name: str) -> Piecewise:
        """A shape whose derivatives are those with respect to a learned parameter."""
        learned = {p.name: p.learned for p in self.definition.parameters if p.learned}
        if name.lower() not in learned:
            raise ArgumentError(
                "wrt",
                f"{name}: {self.definition.name} learns "
                + (f"only {', '.join(learned)}." if learned else "no parameter."),
            )
        return learned[name.lower()](*self._values)


def _number(text: str) -> Fraction:
    """A decimal stands for its nearest float64; a fraction is exact."""
    top, slash, bottom = text.partition("/")
    return Fraction(float(top)) / Fraction(float(bottom) if slash else 1)
