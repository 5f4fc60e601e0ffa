"""Structured explanations of numbers: the terms of a sum, and the rule behind it."""

from enum import StrEnum

from msgspec import Struct

from rallymarshal.core.money import format_money
from rallymarshal.core.times import format_time


class Basis(StrEnum):
    RULE = "rule"
    RULING = "ruling"
    DEFAULT = "default"
    HOUSE_RULE = "house rule"
    REFEREE = "referee"


class Unit(StrEnum):
    NUMBER = ""
    TIME = "time"
    MONEY = "money"

    def format_amount(self, amount: int) -> str:
        if self is Unit.TIME:
            return format_time(amount)
        return format_money(amount) if self is Unit.MONEY else str(amount).replace("-", "−")


class Term(Struct, frozen=True, array_like=True):
    amount: int
    label: str


class Explanation(Struct, frozen=True, omit_defaults=True):
    text: str
    rule: str = ""
    """`game:path`, the key of an entry under `about` in that game's rule tables."""
    basis: Basis = Basis.REFEREE
    terms: tuple[Term, ...] = ()
    unit: Unit = Unit.NUMBER

    @property
    def total(self) -> int:
        return sum(term.amount for term in self.terms)

    def format_breakdown(self) -> str:
        """Return the terms and their total, as in `8 rolled − 3 HC + 11 speed = 16`."""
        if not self.terms:
            return ""
        first, *rest = self.terms
        parts = [f"{self.unit.format_amount(first.amount)} {first.label}"]
        parts += [
            f"{'−' if term.amount < 0 else '+'} "
            f"{self.unit.format_amount(abs(term.amount))} {term.label}"
            for term in rest
            if term.amount
        ]
        return f"{' '.join(parts)} = {self.unit.format_amount(self.total)}"
