"""The declaration of an account kind, and the registry of the kinds that game plugins declare."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from rallymarshal.core.registry import Registry
lazy from rallymarshal.core.explanations import Unit

type ExportField = Literal["kills", "skills", "damage"]
"""A field of a member or vehicle in the export format."""


@dataclass(frozen=True)
class AccountKind:
    """The unit, visibility and constraints of every account whose kind equals name."""

    name: str
    _: KW_ONLY
    # The factory defers the import of msgspec, because every launch imports this module.
    unit: Unit = field(default_factory=lambda: Unit.NUMBER)
    alias: str = ""
    """The noun for messages and chart ids, if name is not one."""
    is_private: bool = False
    """If true, the referee's adjustments are not published."""
    is_non_negative: bool = False
    """If true, an adjustment or opening balance can't take the balance below 0."""
    is_counted: bool = False
    """If true, later play consumes the balance, so a correction can't take it below 0."""
    is_flag: bool = False
    """If true, a counted balance is at most 1."""
    prevents_racing: bool = False
    """If true, a character with a positive balance can't start a stage."""
    subtotal_of: str = ""
    """The kind of the same owner's account that includes this one, and so is its upper bound."""
    is_charted: bool = False
    """If true, the campaign charts plot this kind by team."""
    export_field: ExportField | None = None

    @property
    def label(self) -> str:
        return self.alias or self.name


GAME_ACCOUNT_KINDS: Registry[Sequence[AccountKind]] = Registry()
"""By game id."""
