"""Definitions of in-cell editors. ItemDelegate creates the matching controls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class LineEditor:
    text: str
    commit: Callable[[str], object]
    """Stores the new text, or raises UserError with the reason that it is invalid."""


@dataclass(frozen=True)
class ComboBoxEditor(LineEditor):
    options: Sequence[str]


@dataclass(frozen=True)
class CheckBoxEditor(ComboBoxEditor):
    """Has two options: the text of the checked state, then that of the unchecked state."""

    @property
    def is_checked(self) -> bool:
        return self.text == self.options[0]

    def format_state(self, is_checked: bool) -> str:
        return self.options[0 if is_checked else 1]


type CellEditor = LineEditor | ComboBoxEditor | CheckBoxEditor
