"""The import options bar, which shows the fields that the selected importer declares."""

from collections.abc import Mapping

from PySide6.QtCore import Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QWidget

from rallymarshal.importers.import_kinds import Importer, ImportOptions, OptionField
from rallymarshal.storage.database import Database
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_checkbox,
    create_hbox,
    create_label,
    create_line_edit,
    wrap_layout,
)
from rallymarshal_ui.widgets.keyboard import format_key

type _Editor = QCheckBox | QLineEdit | ValueComboBox[str]


class ImportOptionsBar(QFrame):
    changed = Signal()
    """Emitted when an option changes, so that the source is parsed again."""

    def __init__(self, db: Database, importers: Mapping[str, Importer]) -> None:
        super().__init__()
        self._fields = {kind: importer.list_fields(db) for kind, importer in importers.items()}
        self.editors: dict[tuple[str, str], _Editor] = {}
        """By import type and option key."""
        self._frames: dict[tuple[str, str], QWidget] = {}
        for kind, fields in self._fields.items():
            for field in fields:
                editor = self.editors[kind, field.key] = self._create_editor(field)
                labels = (
                    [] if isinstance(editor, QCheckBox) else [create_label(field.title, "muted")]
                )
                self._frames[kind, field.key] = wrap_layout(create_hbox(*labels, editor))
        self.setLayout(create_hbox(*self._frames.values(), STRETCH, spacing=16))

    def select_team(self, team_name: str) -> None:
        for (_, key), editor in self.editors.items():
            if key == "team" and isinstance(editor, ValueComboBox):
                editor.set_value(team_name)

    def get_options(self, import_type: str) -> ImportOptions:
        return {
            field.key: _get_value(self.editors[import_type, field.key])
            for field in self._fields.get(import_type, ())
        }

    def update_fields(self, import_type: str, required_option: str) -> None:
        options = self.get_options(import_type)
        visible_keys = {
            (import_type, field.key)
            for field in self._fields.get(import_type, ())
            if field.is_visible(options, required_option)
        }
        for key, frame in self._frames.items():
            frame.setVisible(key in visible_keys)
        self.setVisible(bool(visible_keys))

    def _create_editor(self, field: OptionField) -> _Editor:
        editor: _Editor
        if isinstance(field.default, bool):
            editor = create_checkbox(field.title, field.default)
            editor.toggled.connect(self.changed)
            if field.shortcut:  # Not a mnemonic, which macOS lacks.
                editor.setText(f"{field.title} ({format_key(field.shortcut)})")
                QShortcut(QKeySequence(field.shortcut), editor).activated.connect(editor.toggle)
            return editor
        if field.choices:
            editor = ValueComboBox([(v, k) for k, v in field.choices.items()], field.default)
            editor.activated.connect(self.changed)
        else:
            editor = create_line_edit(field.default, field.placeholder)
            signal = editor.textEdited if field.is_live else editor.editingFinished
            signal.connect(self.changed)
        editor.setAccessibleName(field.title)
        editor.setFixedWidth(theme.scale_pixels(field.width))
        return editor


def _get_value(editor: _Editor) -> str | bool:
    if isinstance(editor, QCheckBox):
        return editor.isChecked()
    return editor.text() if isinstance(editor, QLineEdit) else editor.value
