"""The dock for ad hoc dice rolls and random tables, in every game."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QDialog

from rallymarshal.analysis.table_odds import compute_row_probabilities, format_precise_percent
from rallymarshal.campaign.rules import random_tables
from rallymarshal.storage.rows import AdHocRoll, RandomTable, match_public
from rallymarshal_ui.framework.game_plugin import RacePanel, TableActionSpec
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.panel import Panel
from rallymarshal_ui.framework.registry import UI_PLUGINS
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.theme.painting import elide_text
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_menu_button,
    create_vbox,
)
from rallymarshal_ui.widgets.keyboard import get_key_name
from rallymarshal_ui.widgets.table_view import TableView

DICE_DOCK_ID = "dice-box"

_PAGE_SIZE = 30


def show_dice_box(session: CampaignSession) -> QDialog | None:
    """Raise the dock and return None or, if no event is shown, return an equivalent dialog."""
    window = session.window
    session.page_requested.emit("race")
    page = getattr(window, "race_page", None)
    if page is None or page.race_window is None:
        dialog = FormDialog(window, "Dice and tables", ok_text="Close", width=520)
        dialog.body.addWidget(dice_box := DiceBox(session), 1)
        dice_box.setFocus()
        dialog.cancel_button.hide()
        dialog.resize(theme.scale_pixels(560), theme.scale_pixels(520))
        return dialog
    if panel := page.race_window.raise_dock(DICE_DOCK_ID):
        panel.setFocus()
    return None


class DiceBox(Panel):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self.dice_edit = create_line_edit("2d6", "Dice, like 3d6+2")
        self.dice_total_edit = create_line_edit(placeholder="Total")
        self.table_combo = ValueComboBox[int | None]()
        self.table_combo.setAccessibleName("Random table")
        self.table_combo.activated.connect(self.invalidate_view)
        self.table_total_edit = create_line_edit(placeholder="Total")
        for total_edit in (self.dice_total_edit, self.table_total_edit):
            total_edit.setFixedWidth(theme.scale_pixels(64))
            total_edit.setToolTip(
                format_tooltip("The total of physical dice. Leave it empty to roll automatically.")
            )
        self.roll_table_button = create_button("Roll", self._roll_table, "small")
        self.public_checkbox = QCheckBox("Public roll")
        self.public_checkbox.setToolTip(format_tooltip("Show the roll in the players' log."))
        self.last_roll_label = create_label(role="strong", wrap=True)
        self.last_roll_label.setMaximumHeight(theme.scale_pixels(56))
        self.warning_label = create_label(role="warn")
        self.repair_button = create_button("Repair", self._repair_table, "small")
        self.table_view = TableView("Rows or rolls", [])
        self.table_view.horizontalHeader().hide()
        self._shows_rolls, self._newest_table_id = False, 0
        self.setFocusProxy(self.dice_total_edit)
        self.setLayout(
            create_vbox(
                create_hbox(
                    (self.dice_edit, 1),
                    self.dice_total_edit,
                    create_button("Roll", self._roll_dice, "small"),
                ),
                create_hbox((self.table_combo, 1), self.table_total_edit, self.roll_table_button),
                create_hbox(
                    self.public_checkbox,
                    None,
                    create_menu_button("Tables", self._get_menu_items, "small"),
                ),
                self.last_roll_label,
                create_hbox((self.warning_label, 1), self.repair_button),
                (self.table_view, 1),
                spacing=5,
            )
        )

    def refresh_view(self) -> None:
        db, is_privacy_mode = self.session.db, self.session.is_privacy_mode
        tables = db.find_rows(RandomTable)
        newest_id, selected_id = (
            max((table.id for table in tables), default=0),
            self._selected_table_id,
        )
        if newest_id > self._newest_table_id:
            selected_id = newest_id
        self._newest_table_id = newest_id
        names = [
            (f"Table {number}" if is_privacy_mode else row.name, row.id)
            for number, row in enumerate(tables, 1)
        ]
        self.table_combo.set_options(names or [("No tables yet", None)], selected_id)
        table = next((row.content for row in tables if row.id == self._selected_table_id), None)
        for widget in (self.table_combo, self.table_total_edit, self.roll_table_button):
            widget.setEnabled(table is not None)
        self.table_total_edit.setPlaceholderText(
            str(table.dice) if table and not is_privacy_mode else "Total"
        )
        defects = table.find_defects() if table and not is_privacy_mode else []
        self.warning_label.setText(f"▲ {defects[0].text}" if defects else "")
        self.warning_label.setToolTip(
            format_tooltip(
                "\n".join(f"{defect.text} Repair: {defect.repair}." for defect in defects[:20])
            )
        )
        self.warning_label.setVisible(bool(defects))
        self.repair_button.setVisible(bool(defects))
        rolls = self._fetch_roll_rows(0)
        last_roll_texts = (
            [cell.plain_text for cell in rolls[0].cells if cell.plain_text] if rolls else []
        )
        # Elide each part, so that a long table name cannot displace the result.
        available_width = theme.scale_pixels(220)
        elided_texts = [elide_text(part, available_width) for part in last_roll_texts[:-1]] + [
            elide_text(part, available_width * 1.6) for part in last_roll_texts[-1:]
        ]
        self.last_roll_label.setText(" · ".join(elided_texts))
        self.last_roll_label.setToolTip(format_tooltip(" · ".join(last_roll_texts)))
        self.last_roll_label.setVisible(bool(last_roll_texts))
        if table is None or is_privacy_mode or self._shows_rolls:
            self.table_view.placeholder_text = (
                "Roll any dice, or import a table from the Tables menu."
            )
            if is_privacy_mode:
                self.table_view.placeholder_text = "Privacy mode shows only public rolls."
            self.table_view.set_columns([Column("Rolled", 130), Column("Result")])
            self.table_view.set_rows(rolls, self._fetch_roll_rows)
            return
        self.table_view.set_columns(
            [Column("Roll", 70), Column("Result"), Column("Odds", 62, True)]
        )
        self.table_view.set_rows(
            [
                Row(
                    index,
                    [
                        Cell(entry.rolls, "muted"),
                        Cell(entry.text, note=" ".join(entry.description.split())),
                        Cell(
                            format_precise_percent(probability),
                            "muted",
                            explanation=f"{probability} on {table.dice}",
                        ),
                    ],
                )
                for index, (entry, probability) in enumerate(
                    zip(table.entries, compute_row_probabilities(table), strict=True)
                )
            ]
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Roll on Enter, and let only Esc propagate, so that no key answers a stage question."""
        focus_widget, name = self.focusWidget(), get_key_name(event)
        if name != "Enter":
            event.setAccepted(name != "Esc")
        elif event.isAutoRepeat():
            event.accept()
        elif focus_widget in (
            self.table_combo,
            self.table_total_edit,
            self.roll_table_button,
            self.table_view,
        ):
            self._roll_table()
        else:
            self._roll_dice()

    @property
    def _selected_table_id(self) -> int | None:
        return self.table_combo.value if self.table_combo.count() else None

    def _fetch_roll_rows(self, offset: int) -> list[Row]:
        public = match_public(self.session.is_privacy_mode)
        return [
            Row(
                roll.id,
                [
                    Cell(f"{roll.subject}: {roll.total}", explanation=roll.breakdown),
                    Cell(roll.outcome or roll.breakdown),
                ],
            )
            for roll in self.session.db.find_newest_rows(
                AdHocRoll.Filter(public=public), _PAGE_SIZE, offset
            )
        ]

    def _roll_dice(self) -> None:
        """The total field has the initial focus, so it also accepts dice notation such as 3d6."""
        if "d" in self.dice_total_edit.text().casefold():
            self.dice_edit.setText(self.dice_total_edit.text())
            self.dice_total_edit.clear()
        dice, total_text, public = (
            self.dice_edit.text(),
            self.dice_total_edit.text(),
            self.public_checkbox.isChecked(),
        )
        if self.session.run_command(
            random_tables.roll_dice, dice=dice, typed_total=total_text, public=public
        ):
            self.dice_total_edit.clear()

    def _roll_table(self) -> None:
        table, total_text, public = (
            self._selected_table_id,
            self.table_total_edit.text(),
            self.public_checkbox.isChecked(),
        )
        if table and self.session.run_command(
            random_tables.roll_table, table_id=table, typed_total=total_text, public=public
        ):
            self.table_total_edit.clear()

    def _repair_table(self) -> None:
        self.session.run_command(random_tables.repair_table, table_id=self._selected_table_id or 0)

    def _get_menu_items(self) -> list[tuple[str, Callable[[], object]]]:
        session, table = self.session, self._selected_table_id
        items: list[tuple[str, Callable[[], object]]] = [
            (
                "Import table…",
                session.table_import_requested.emit,
            )
        ]
        if table:
            items += [
                (
                    "Show table rows" if self._shows_rolls else "Show roll history",
                    self._switch_view,
                ),
                *(
                    (action.text, partial(self._run_table_action, action))
                    for plugin in UI_PLUGINS.values()
                    for action in plugin.table_actions
                ),
                (
                    "Remove table",
                    lambda: session.run_command(random_tables.remove_table, table_id=table),
                ),
            ]
        return items

    def _switch_view(self) -> None:
        self._shows_rolls = not self._shows_rolls
        self.invalidate_view()

    def _run_table_action(self, action: TableActionSpec) -> None:
        table = self.session.db.get_row(RandomTable, self._selected_table_id or 0)
        action.load_target()(self.session, table)


class DicePanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.dice_box = DiceBox(session)
        self.setFocusProxy(self.dice_box)
        self.setLayout(create_vbox(self.dice_box, margin=8))

    def refresh_view(self) -> None:
        """Do nothing, because dice_box is a Panel that refreshes itself."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Return the focus to the race screen. Esc is the only key that dice_box propagates."""
        self.session.page_requested.emit("race")
