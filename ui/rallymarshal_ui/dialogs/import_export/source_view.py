"""The source of an import, with a role for each column and a checkbox for each row."""

from functools import partial
from math import ceil

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QHeaderView, QTableView, QWidget

from rallymarshal.core.text import add_bidi_marks
from rallymarshal.importers.questions import Answers, Question, SourceLayout, StatusWord
from rallymarshal.importers.table_reader import format_cell_value
from rallymarshal_ui.models.cells import ModelIndex
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_card_frame,
    create_label,
    create_scroll_area,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.keyboard import format_shortcuts, get_primary_key_name

_ROOT = QModelIndex()
_UNANSWERED_OPTION = "Select…", ""
_MAX_STATUS_WORDS, _STATUS_WORDS_PER_ROW = 60, 3
_STATUS_ROW_HEIGHT, _MAX_VISIBLE_STATUS_ROWS = 36, 2.5
_ROW_HINT = "A row marked ? is undecided. Space keeps the selected row, and Delete leaves it out."
_CHECK_STATES = {
    True: Qt.CheckState.Checked,
    False: Qt.CheckState.Unchecked,
    None: Qt.CheckState.PartiallyChecked,
}


class _SourceModel(QAbstractTableModel):
    """Column 0 has each row's number and checkbox. The source's columns follow."""

    row_toggled = Signal(int, bool)

    def __init__(self) -> None:
        super().__init__()
        self.source_layout = SourceLayout([], [], {})

    def rowCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.source_layout.rows)

    def columnCount(self, parent: ModelIndex = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.source_layout.titles) + 1

    def flags(self, index: ModelIndex) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags if index.column() else flags | Qt.ItemFlag.ItemIsUserCheckable

    def data(self, index: ModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        number, cells = self.source_layout.rows[index.row()]
        column, state = index.column(), self.source_layout.row_states.get(number, True)
        if role == Qt.ItemDataRole.DisplayRole and column:
            text = format_cell_value(cells[column - 1]) if column <= len(cells) else ""
            return add_bidi_marks(text[:300])
        if role == Qt.ItemDataRole.DisplayRole:
            return f"{number} ?" if state is None else str(number)
        if role == Qt.ItemDataRole.CheckStateRole and not column:
            return _CHECK_STATES[state]
        if role == Qt.ItemDataRole.ForegroundRole and not state:
            return theme.get_colour("bad" if state is None else "muted")
        return None

    def setData(
        self, index: ModelIndex, value: object, role: int = Qt.ItemDataRole.EditRole
    ) -> bool:
        number = self.source_layout.rows[index.row()][0]
        was_kept = self.source_layout.row_states.get(number, True)
        self.row_toggled.emit(number, value is not False and not was_kept)
        return True

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> object:
        if role == Qt.ItemDataRole.DisplayRole and orientation == Qt.Orientation.Horizontal:
            return add_bidi_marks(self.source_layout.titles[section - 1]) if section else "Row"
        return None


class _RoleHeader(QHeaderView):
    """A header with a combo box above each title."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.combos: list[ValueComboBox[str]] = []
        self.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignBottom)
        self.setStretchLastSection(True)
        self.sectionResized.connect(self.position_combos)
        self.geometriesChanged.connect(self.position_combos)

    def sizeHint(self) -> QSize:
        combo_height = self.combos[0].sizeHint().height() + 4 if self.combos else 0
        return super().sizeHint() + QSize(0, combo_height)

    def position_combos(self) -> None:
        for section, combo in enumerate(self.combos, 1):
            width = min(self.sectionSize(section) - 4, theme.scale_pixels(200))
            x = self.sectionViewportPosition(section) + 2
            combo.setGeometry(x, 2, width, combo.sizeHint().height())


class _SourceTable(QTableView):
    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Space toggles the current row's checkbox, and Delete clears it."""
        name = get_primary_key_name(event)
        if name in ("Space", "Delete") and self.currentIndex().isValid():
            is_toggle = name == "Space"
            self.model().setData(self.currentIndex(), is_toggle, Qt.ItemDataRole.CheckStateRole)
        else:
            super().keyPressEvent(event)


class SourceView(QFrame):
    changed = Signal()
    """Emitted when answers changes, so that the source is parsed again."""

    def __init__(self) -> None:
        super().__init__()
        self.answers = Answers()
        self.status_combos: dict[str, ValueComboBox[str]] = {}
        self._model, self._header, self.table = _SourceModel(), _RoleHeader(), _SourceTable()
        self._model.row_toggled.connect(self._on_row_toggled)
        self.table.setAccessibleName("Source rows")
        self.table.setHorizontalHeader(self._header)
        self.table.setModel(self._model)
        self.table.setTabKeyNavigation(False)
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.table.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(theme.scale_pixels(24))
        self.table.horizontalScrollBar().valueChanged.connect(self._header.position_combos)
        self._status_grid = QGridLayout()
        self._status_grid.setColumnStretch(2 * _STATUS_WORDS_PER_ROW, 1)
        self._status_grid.setContentsMargins(0, 0, 0, 0)
        self._status_area = create_scroll_area(wrap_layout(self._status_grid))
        self.row_hint = create_label(format_shortcuts(_ROW_HINT), "muted")
        table_card = create_card_frame(self.table, margin=4)
        self.setLayout(create_vbox((table_card, 1), self.row_hint, self._status_area))

    @property
    def role_combos(self) -> list[ValueComboBox[str]]:
        return self._header.combos

    @property
    def has_answers(self) -> bool:
        return self.answers != Answers()

    def show_layout(self, layout: SourceLayout) -> None:
        """Show layout, keeping the focus and the selection if it is of the same source."""
        previous = self._model.source_layout
        if (previous.titles, previous.role_labels, previous.rows) == (
            layout.titles,
            layout.role_labels,
            layout.rows,
        ):
            self._model.source_layout = layout
            self.table.viewport().update()
        else:
            self._model.beginResetModel()
            self._model.source_layout = layout
            self._model.endResetModel()
            self._create_role_combos(layout)
        for combo, role in zip(self.role_combos, layout.roles, strict=False):
            combo.set_value(role)
        self.row_hint.setVisible(None in layout.row_states.values())
        self._update_status_combos([*layout.statuses.values()])
        row_count = ceil(len(self.status_combos) / _STATUS_WORDS_PER_ROW)
        height = int(min(row_count, _MAX_VISIBLE_STATUS_ROWS) * _STATUS_ROW_HEIGHT)
        self._status_area.setFixedHeight(theme.scale_pixels(height))
        self._status_area.setVisible(bool(row_count))

    def focus_question(self, question: Question, row: int) -> None:
        """Select row, and give the focus to the control that answers question."""
        layout = self._model.source_layout
        self.select_row(row)
        control: QWidget = self.status_combos.get(question.subject, self.table)
        if question.kind == "column" and self.role_combos:
            control = next(
                (
                    combo
                    for n, combo in enumerate(self.role_combos)
                    if question.subject in (layout.titles[n], f"#{n + 1}")
                ),
                self.role_combos[0],
            )
        control.setFocus()
        self.reveal_widget(control)

    def select_row(self, row: int) -> None:
        rows = self._model.source_layout.rows
        index = next((n for n, (number, _) in enumerate(rows) if number == row), 0)
        self.table.setCurrentIndex(self._model.index(index, 0))

    def reveal_widget(self, widget: QWidget | None) -> None:
        """Scroll to widget, if it is a role or status combo box."""
        if widget and widget in self.status_combos.values():
            self._status_area.ensureWidgetVisible(widget, 0, 0)
        for section, combo in enumerate(self.role_combos, 1):
            if combo is widget:
                self.table.scrollTo(self._model.index(max(self.table.rowAt(0), 0), section))

    def _create_role_combos(self, layout: SourceLayout) -> None:
        for combo in self.role_combos:
            combo.hide()
            combo.deleteLater()
        self.role_combos.clear()
        options = [_UNANSWERED_OPTION, *((v, k) for k, v in layout.role_labels.items())]
        self.table.setColumnWidth(0, theme.scale_pixels(84))
        measure_width = self.table.fontMetrics().horizontalAdvance
        for index, title in enumerate(layout.titles):
            values = [title, *(cells[index] for _, cells in layout.rows[:50] if index < len(cells))]
            width = max(measure_width(format_cell_value(value)[:80]) for value in values) + 24
            limits = theme.scale_pixels(122), theme.scale_pixels(320)
            self.table.setColumnWidth(index + 1, min(max(width, limits[0]), limits[1]))
            if layout.role_labels:
                self.role_combos.append(combo := ValueComboBox(options))
                combo.setParent(self._header)
                combo.setAccessibleName(f"Role of {title or f'column {index + 1}'}")
                combo.view().setMinimumWidth(theme.scale_pixels(190))
                combo.activated.connect(
                    partial(self._on_choice, self.answers.columns, f"#{index + 1}", combo)
                )
                combo.show()
        self.table.updateGeometries()
        self._header.position_combos()

    def _update_status_combos(self, statuses: list[StatusWord]) -> None:
        # If there are too many words, answered ones make room for the rest.
        while len(statuses) > _MAX_STATUS_WORDS:
            answered = (
                [s for s in statuses if s.meaning]
                if not all(s.meaning for s in statuses[_MAX_STATUS_WORDS:])
                else []
            )
            statuses.remove(answered[0] if answered else statuses[-1])
        if [status.word for status in statuses] != list(self.status_combos):
            while (item := self._status_grid.takeAt(0)) and (widget := item.widget()):
                widget.hide()
                widget.deleteLater()
            self.status_combos = {}
            for index, status in enumerate(statuses):
                options = [_UNANSWERED_OPTION, *((v, k) for k, v in status.meanings.items())]
                self.status_combos[status.word] = combo = ValueComboBox(options)
                combo.setAccessibleName(f"Meaning of {status.word}")
                combo.setFixedWidth(theme.scale_pixels(160))
                combo.activated.connect(
                    partial(self._on_choice, self.answers.statuses, status.word, combo)
                )
                row, column = divmod(index, _STATUS_WORDS_PER_ROW)
                word = status.word[:20] + "…" * (len(status.word) > 20)
                self._status_grid.addWidget(create_label(f"“{word}” means"), row, 2 * column)
                self._status_grid.addWidget(combo, row, 2 * column + 1)
                combo.show()
        for status in statuses:
            self.status_combos[status.word].set_value(status.meaning)

    def clear_answers(self) -> None:
        for answers in (self.answers.columns, self.answers.statuses, self.answers.rows):
            answers.clear()

    def _on_choice(
        self, answers: dict[str, str], key: str, combo: ValueComboBox[str], _index: int
    ) -> None:
        answers[key] = combo.value
        if not combo.value:
            del answers[key]
        self.changed.emit()

    def _on_row_toggled(self, number: int, is_kept: bool) -> None:
        self.answers.rows[number] = is_kept
        self.changed.emit()
