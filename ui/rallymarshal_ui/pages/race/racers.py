"""The editable list of racers in a new-event dialog: one-off racers or team characters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QCheckBox,
    QCompleter,
    QLineEdit,
    QPushButton,
    QWidget,
)

from rallymarshal.campaign.events import eligibility
from rallymarshal.campaign.events.eligibility import RacerId
from rallymarshal.campaign.events.lifecycle import MAX_ENTRANTS, EventEntry
from rallymarshal.core.errors import ValidationError
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_scroll_area,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.form_field import FormField
from rallymarshal_ui.widgets.keyboard import format_key, get_primary_key_name

type _Field = ValueComboBox[object] | QPushButton | QCheckBox | QLineEdit

_SPACING, _NUMBER_WIDTH, _CHARACTER_WIDTH, _REMOVE_WIDTH, _ROW_HEIGHT = 6, 20, 150, 28, 33


@dataclass(frozen=True)
class ExtraColumn:
    """A game's column: a combo box for options, a checkbox for a bool default, or a line edit."""

    key: str
    title: str
    default: object = ""
    options: Sequence[tuple[str, object]] = ()
    parse: Callable[[str], object] = str.strip
    """Converts non-blank text, as `IntegerAnswer(0, 9).parse_text` does. Blank gives default."""
    width: int = 80
    tooltip: str = ""
    create_field: Callable[[], QPushButton] | None = None
    """Creates a FormField, for a value with several parts."""


@dataclass(frozen=True)
class Racer:
    entry: EventEntry
    extras: Mapping[str, Any]
    """The value of each ExtraColumn by its key, for use as keyword arguments."""


class RacerRow(QWidget):
    def __init__(
        self, characters: Sequence[tuple[str, EventEntry]], extras: Sequence[ExtraColumn]
    ) -> None:
        super().__init__()
        self._extras = extras
        self.filled_racer_id: RacerId | None = None
        """The racer whose last values the fields were filled with."""
        self.number_label = _set_fixed_width(create_label(role="muted"), _NUMBER_WIDTH)
        self.name_edit = create_line_edit(placeholder="Name")
        self.character_combo = _set_fixed_width(
            ValueComboBox[EventEntry | None]([("One-off", None), *characters]), _CHARACTER_WIDTH
        )
        self.character_combo.setAccessibleName("Team character")
        self.character_combo.view().setMinimumWidth(theme.scale_pixels(300))
        self.fields = {extra.key: _create_field(extra) for extra in extras}
        self.remove_button = _set_fixed_width(create_button("×", role="quiet"), _REMOVE_WIDTH)
        self.remove_button.setAccessibleName("Remove racer")
        self.remove_button.setToolTip(format_tooltip(f"Remove racer ({format_key('Ctrl+Delete')})"))
        self.remove_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        parts = (
            self.number_label,
            (self.name_edit, 1),
            self.character_combo,
            *self.fields.values(),
            self.remove_button,
        )
        self.setLayout(create_hbox(*parts, spacing=_SPACING))
        self.character_combo.setVisible(bool(characters))
        self.character_combo.currentIndexChanged.connect(self._on_character_selected)
        self.name_edit.textEdited.connect(self._on_name_edited)

    @property
    def is_blank(self) -> bool:
        return not self.name_edit.text().strip()

    @property
    def racer_id(self) -> RacerId:
        entry = self.character_combo.value
        return (entry and entry.character_id) or self.name_edit.text().strip().casefold()

    @property
    def tab_stops(self) -> list[QWidget]:
        return [self.name_edit, self.character_combo, *self.fields.values()]

    def set_values(self, values: Mapping[str, object]) -> None:
        for key, value in values.items():
            field = self.fields[key]
            if isinstance(field, ValueComboBox | FormField):
                field.set_value(value)
            elif isinstance(field, QCheckBox):
                field.setChecked(bool(value))
            else:
                field.setText("" if value is None else str(value))

    def get_racer(self) -> Racer:
        entry = self.character_combo.value or EventEntry(self.name_edit.text())
        return Racer(entry, {extra.key: self._read_field(extra) for extra in self._extras})

    def _read_field(self, extra: ExtraColumn) -> object:
        field = self.fields[extra.key]
        if isinstance(field, ValueComboBox | FormField):
            return field.value
        if isinstance(field, QCheckBox):
            return field.isChecked()
        assert isinstance(field, QLineEdit)
        try:
            return extra.parse(field.text()) if field.text().strip() else extra.default
        except ValidationError as error:
            field.setFocus()
            raise ValidationError(
                f"{self.name_edit.text()[:40]}, {extra.title}: {error}"
            ) from error

    def _on_character_selected(self) -> None:
        self.name_edit.setText(
            self.character_combo.value.name if self.character_combo.value else ""
        )
        self.name_edit.setCursorPosition(0)

    def _on_name_edited(self) -> None:
        """Clear the selected character, since an edited name denotes a one-off racer."""
        with QSignalBlocker(self.character_combo):
            self.character_combo.set_value(None)


class RacerList(QWidget):
    """Enter moves to the next row, or accepts the dialog if the name is blank."""

    changed = Signal()
    line_up_loading = Signal(Event)
    """Emitted with an earlier event before its racers are added."""

    def __init__(
        self,
        db: Database,
        extras: Sequence[ExtraColumn] = (),
        *,
        noun: str = "racer",
        max_racers: int = MAX_ENTRANTS,
        visible_rows: int = 7,
        get_extras: Callable[[RacerId], Mapping[str, Any]] | None = None,
    ) -> None:
        """get_extras(racer) returns the column values of a character or a past one-off racer."""
        super().__init__()
        self._extras, self._max_racers, self._get_extras = extras, max_racers, get_extras
        self._db, self._teams = db, eligibility.list_candidates(db)
        self._one_off_names = eligibility.list_one_off_names(db)
        self._characters = [
            (f"{team.name}: {entry.name}", entry)
            for team, entries in self._teams.items()
            for entry in entries
        ]
        self.rows: list[RacerRow] = []
        self._rows_layout = create_vbox(spacing=4)
        self._scroll_area = create_scroll_area(
            wrap_layout(create_vbox(self._rows_layout, STRETCH, spacing=0))
        )
        self._scroll_area.setMinimumHeight(theme.scale_pixels(_ROW_HEIGHT * visible_rows))
        self._scroll_area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._scroll_area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.add_button = create_button(f"Add {noun}", self._add_blank_row, "small")
        self.add_teams_button = create_button("Add one per team", self.add_teams, "small")
        keys_label = create_label(
            f"{format_key('Enter')}: next {noun}, or start if the name is blank", "muted"
        )
        footer = create_hbox(self.add_button, self.add_teams_button, STRETCH, keys_label)
        self.setLayout(
            create_vbox(self._create_header(noun), (self._scroll_area, 1), footer, spacing=4)
        )
        self.add_teams_button.setVisible(bool(self._teams))
        self.setFocusProxy(self._append_row().name_edit)

    def get_racers(self) -> list[Racer]:
        """Return a Racer for each row with a name. Raise ValidationError for an invalid field."""
        for racer_row in self.rows:
            self._fill_last_extras(racer_row)
        return [racer_row.get_racer() for racer_row in self.rows if not racer_row.is_blank]

    def add_racer(self, entry: EventEntry, extras: Mapping[str, object] | None = None) -> None:
        """Put entry in the first blank row, or else in a new row."""
        racer_row = (
            next((racer_row for racer_row in self.rows if racer_row.is_blank), None)
            or self._append_row()
        )
        racer_row.character_combo.set_value(
            next(
                (
                    other
                    for _, other in self._characters
                    if other.character_id == entry.character_id
                ),
                None,
            )
        )
        if racer_row.character_combo.value is None:
            racer_row.name_edit.setText(entry.name)
        self._fill_last_extras(racer_row)
        racer_row.set_values(extras or {})

    def add_line_up(self, event: Event) -> None:
        """Add the racers of event, and focus a blank row, in which Enter starts the race."""
        self.line_up_loading.emit(event)
        for entry in eligibility.list_line_up(self._db, event.id)[: self._max_racers]:
            self.add_racer(entry)
        if not self.rows[-1].is_blank and len(self.rows) < self._max_racers:
            self._append_row()
        self._focus_widget(self.rows[-1].name_edit)

    def fill_empty_form(self, key: str) -> None:
        """Fill each empty FormField of the column with key from its racer's last race."""
        for racer_row in self.rows:
            field = racer_row.fields[key]
            if self._get_extras and isinstance(field, FormField) and not field.value:
                field.set_value(self._get_extras(racer_row.racer_id)[key])

    def add_teams(self) -> None:
        entered_team_ids = {
            racer_row.character_combo.value.team_id
            for racer_row in self.rows
            if racer_row.character_combo.value
        }
        free_count = self._max_racers - sum(not racer_row.is_blank for racer_row in self.rows)
        new_entries = [
            entries[0] for team, entries in self._teams.items() if team.id not in entered_team_ids
        ]
        for entry in new_entries[:free_count]:
            self.add_racer(entry)

    def remove_row(self, racer_row: RacerRow) -> None:
        index = self.rows.index(racer_row)
        self.rows.remove(racer_row)
        if not self.rows:
            self._append_row()
        self.setFocusProxy(self.rows[0].name_edit)
        self._focus_widget(self.rows[min(index, len(self.rows) - 1)].name_edit)
        racer_row.hide()
        racer_row.deleteLater()
        self._renumber_rows()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if isinstance(watched, QAbstractItemView):
            return self._filter_completer_key(watched, event)
        racer_row = watched.parent()
        assert isinstance(racer_row, RacerRow)
        assert isinstance(watched, QWidget)
        index, key = self.rows.index(racer_row), get_primary_key_name(event)
        if key == "Enter":
            self._fill_last_extras(racer_row)
        if key == "Ctrl+Delete":
            self.remove_row(racer_row)
        elif key == "Enter":
            if racer_row.is_blank or index + 1 == self._max_racers:
                return False
            self._focus_widget((self.rows[index + 1 :] or [self._append_row()])[0].name_edit)
        elif key in ("Up", "Down") and not isinstance(watched, ValueComboBox):
            target_index = min(max(index + (1 if key == "Down" else -1), 0), len(self.rows) - 1)
            self._focus_widget(
                self.rows[target_index].tab_stops[racer_row.tab_stops.index(watched)]
            )
        else:
            return False
        return True

    def _filter_completer_key(self, popup: QAbstractItemView, event: QKeyEvent) -> bool:
        """Resend the list's keys to the name field, since QCompleter bypasses its event filters.

        The field already has the text of the highlighted completion, if there is one.
        """
        name_edit = popup.focusProxy()
        if name_edit is None or get_primary_key_name(event) not in ("Enter", "Ctrl+Delete"):
            return False
        popup.hide()
        QApplication.sendEvent(name_edit, event)
        return True

    def _create_header(self, noun: str) -> QWidget:
        titles = [("Team character", _CHARACTER_WIDTH, "")] if self._characters else []
        titles += [(extra.title, extra.width, extra.tooltip) for extra in self._extras]
        heading = create_hbox((create_label(noun.capitalize(), "caption"), 1), spacing=_SPACING)
        for title, width, tooltip in titles:
            heading.addWidget(caption := _set_fixed_width(create_label(title, "caption"), width))
            caption.setToolTip(format_tooltip(tooltip))
        scroll_bar_width = self._scroll_area.verticalScrollBar().sizeHint().width()
        heading.setContentsMargins(
            theme.scale_pixels(_NUMBER_WIDTH) + _SPACING,
            0,
            theme.scale_pixels(_REMOVE_WIDTH) + _SPACING + scroll_bar_width,
            0,
        )
        return wrap_layout(heading)

    def _add_blank_row(self) -> None:
        self._focus_widget(self._append_row().name_edit)

    def _append_row(self) -> RacerRow:
        racer_row = RacerRow(self._characters, self._extras)
        self._rows_layout.addWidget(racer_row)
        previous_widget = (
            self.rows[-1].tab_stops[-1] if self.rows else self.add_button.previousInFocusChain()
        )
        self.rows.append(racer_row)
        for tab_stop in racer_row.tab_stops:
            tab_stop.installEventFilter(self)
            if previous_widget and self.isVisible():
                self.setTabOrder(previous_widget, tab_stop)
            previous_widget = tab_stop
        racer_row.remove_button.clicked.connect(lambda: self.remove_row(racer_row))
        completer = QCompleter(self._one_off_names, racer_row)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        racer_row.name_edit.setCompleter(completer)
        if popup := completer.popup():
            popup.installEventFilter(self)
        fill_extras = partial(self._fill_last_extras, racer_row)
        racer_row.character_combo.currentIndexChanged.connect(fill_extras)
        racer_row.name_edit.editingFinished.connect(fill_extras)
        racer_row.name_edit.textChanged.connect(self.changed)
        racer_row.show()
        self._renumber_rows()
        return racer_row

    def _fill_last_extras(self, racer_row: RacerRow, *_: object) -> None:
        """Fill the columns from the racer's last race, once for each racer that a row names."""
        racer = racer_row.racer_id
        if racer != racer_row.filled_racer_id and self._is_remembered(racer):
            racer_row.filled_racer_id = racer
            racer_row.set_values(self._get_extras(racer) if self._get_extras else {})

    def _is_remembered(self, racer: RacerId) -> bool:
        return not isinstance(racer, str) or racer in map(str.casefold, self._one_off_names)

    def _focus_widget(self, widget: QWidget) -> None:
        widget.setFocus()
        # A new row has no geometry until the layout has run.
        QTimer.singleShot(0, widget, lambda: self._scroll_area.ensureWidgetVisible(widget, 0, 8))

    def _renumber_rows(self) -> None:
        for number, racer_row in enumerate(self.rows, 1):
            racer_row.number_label.setText(str(number))
        self.add_button.setEnabled(len(self.rows) < self._max_racers)
        self.changed.emit()


def _create_field(extra: ExtraColumn) -> _Field:
    field: _Field
    if extra.create_field:
        field = extra.create_field()
    elif extra.options:
        field = ValueComboBox(extra.options, extra.default)
    elif isinstance(extra.default, bool):
        field = QCheckBox()
        field.setChecked(extra.default)
    else:
        field = create_line_edit(placeholder="" if extra.default is None else str(extra.default))
    field.setAccessibleName(extra.title)
    field.setToolTip(format_tooltip(extra.tooltip))
    return _set_fixed_width(field, extra.width)


def _set_fixed_width[W: QWidget](widget: W, width: int) -> W:
    widget.setFixedWidth(theme.scale_pixels(width))
    return widget
