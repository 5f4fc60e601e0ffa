"""Column definitions for the settings of one house-rule section."""

from collections.abc import Callable
from functools import partial

from rallymarshal.campaign.rules.house_rules import ABSENT, Section, Setting
from rallymarshal.campaign.rules.setting_text import format_setting, list_setting_options
from rallymarshal_ui.models.cell_editors import (
    CellEditor,
    CheckBoxEditor,
    ComboBoxEditor,
    LineEditor,
)
from rallymarshal_ui.models.cells import Cell, Column
from rallymarshal_ui.models.item_table import ItemColumn, SortKey

type SettingRow = tuple[Setting, ...]
type CommitSetting = Callable[[Setting, str], object]

_MIN_SHRINKABLE_WIDTH = 280
_CONTROL_WIDTH = 24
"""Room for a checkbox or for the arrow of a combo box, in pixels."""


def has_key_column(section: Section) -> bool:
    """Return whether section has named entries whose first field doesn't show that name."""
    entries = section.entries or {}
    return bool(entries) and any(
        row[0].value != entries[row[0].path[-2]].title for row in section.rows
    )


def create_columns(section: Section | None, commit: CommitSetting) -> list[ItemColumn[SettingRow]]:
    """Return a column for each field of a table section, else Setting, Value and Default."""
    if section and section.is_table and section.rows:
        columns = [
            _create_value_column(_create_header(settings), index, commit)
            for index, settings in enumerate(zip(*section.rows, strict=True))
        ]
        if (entries := section.entries) and has_key_column(section):
            header = Column("Entry", 170, is_fixed_width=True)
            columns.insert(
                0, ItemColumn(header, lambda row: Cell(entries[row[0].path[-2]].title, bold=True))
            )
        return columns
    return [
        ItemColumn(Column("Setting", 380), lambda row: Cell(row[0].title)),
        _create_value_column(Column("Value"), 0, commit),
        ItemColumn(
            Column("Default"),
            lambda row: Cell(format_setting(row[0].default), "muted"),
            lambda row: _get_sort_key(row[0].default),
        ),
    ]


def _create_value_column(
    header: Column, index: int, commit: CommitSetting
) -> ItemColumn[SettingRow]:
    return ItemColumn(
        header,
        lambda row: _create_cell(row[index]),
        lambda row: _get_sort_key(row[index].value),
        lambda row: _create_editor(row[index], partial(commit, row[index])),
    )


def _create_header(settings: tuple[Setting, ...]) -> Column:
    title = settings[0].title
    max_length = max(len(title) * 0.9, *(len(format_setting(s.value)) for s in settings))
    control_width = _CONTROL_WIDTH if list_setting_options(settings[0].value_type) else 0
    width = int(min(max(max_length, 4), 46) * 7.2) + 22 + control_width
    return Column(title, width, is_fixed_width=width < _MIN_SHRINKABLE_WIDTH)


def _create_cell(setting: Setting) -> Cell:
    text = format_setting(setting.value)
    is_added = setting.default is ABSENT
    default_text = "none (added in this campaign)" if is_added else format_setting(setting.default)
    tone = "accent" if setting.changed else "faint" if setting.value is False else "text"
    explanation = f"{text}\nDefault: {default_text or 'empty'}".strip()
    return Cell(text, tone, setting.changed, explanation=explanation)


def _get_sort_key(value: object) -> SortKey:
    if isinstance(value, list) and value:
        return _get_sort_key(value[0])
    return value if isinstance(value, int | float) else format_setting(value) or None


def _create_editor(setting: Setting, commit: Callable[[str], object]) -> CellEditor:
    text, options = format_setting(setting.value), list_setting_options(setting.value_type)
    if isinstance(setting.value, bool) and "" not in options:
        return CheckBoxEditor(text, commit, options)
    return ComboBoxEditor(text, commit, options) if options else LineEditor(text, commit)
