"""The Designer page, which lays out the panels and binds their keys."""

from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise

from msgspec.structs import replace
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QPushButton, QTabBar, QWidget

from rallymarshal.car_wars.catalog.entries import ArmorType, BodyKind
from rallymarshal.car_wars.design import armor_spreading, editing, selection
from rallymarshal.car_wars.design.model import InstalledPart
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.vehicles import Armor, Location, VehicleKind
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import designs
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.keyed_page import KeyBindingPage
from rallymarshal_ui.framework.panel import PRIVACY_MODE_MESSAGE
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.designer import dialogs
from rallymarshal_ui.games.death_rally.designer.catalog_panel import CatalogPanel
from rallymarshal_ui.games.death_rally.designer.diagram import LOCATION_KEYS, VehicleDiagram
from rallymarshal_ui.games.death_rally.designer.draft import Draft, DraftEditor
from rallymarshal_ui.games.death_rally.designer.frame_panel import FramePanel
from rallymarshal_ui.games.death_rally.designer.part_items import PART_COLUMNS, list_part_items
from rallymarshal_ui.games.death_rally.designer.stat_line_panel import StatLinePanel
from rallymarshal_ui.games.death_rally.designer.summary_panel import SummaryPanel
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    create_button,
    create_card_frame,
    create_hbox,
    create_label,
    create_line_edit,
    create_menu_button,
    create_scroll_area,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.item_view import ItemTableView
from rallymarshal_ui.widgets.keyboard import find_binding
lazy from rallymarshal_ui.games.death_rally.designer.custom_part_dialog import CustomPartDialog
lazy from rallymarshal_ui.games.death_rally.designer.library_dialog import LibraryDialog
lazy from rallymarshal_ui.games.death_rally.designer.part_dialog import PartDialog
lazy from rallymarshal_ui.games.death_rally.designer.trial_dialog import TrialDialog


class DesignerPage(KeyBindingPage):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self.editor = editor = DraftEditor.get_instance(session)
        self._is_editable = False
        self._open_generator = partial(session.open_dialog, dialogs.create_generate_dialog)
        self.catalog_panel = CatalogPanel(self._add_catalog_item, self._add_custom_part)
        self.frame_panel, self.diagram = FramePanel(editor), VehicleDiagram()
        self.summary_panel = SummaryPanel(session, self._submit_design)
        self.stat_line_panel = StatLinePanel(session)
        self.parts_table = ItemTableView(
            "Installed parts",
            PART_COLUMNS,
            lambda item: item.part.id,
            placeholder_text="Select a part in the catalog, then press a face's letter.",
        )
        self.name_edit = create_line_edit(placeholder="Design name")
        self.new_button = create_menu_button("New", self._list_new_items)
        self.undo_button = create_button("Undo edit", editor.undo_edit, "quiet")
        self.redo_button = create_button("Redo edit", editor.redo_edit, "quiet")
        self.unit_tabs = QTabBar(expanding=False)
        self.unit_tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.unit_tabs.addTab("Cycle")
        self.unit_tabs.addTab("Sidecar")
        self.armor_label = create_label(role="muted")
        self.notice_label = create_label(role="muted", wrap=True)
        self.notice_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._content = create_scroll_area(self._create_content())  # Scrolls only when zoomed in.
        self.setLayout(create_vbox((self._content, 1), (self.notice_label, 1)))
        self.setContentsMargins(8, 0, 8, 0)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.name_edit.editingFinished.connect(self._rename_design)
        self.unit_tabs.tabBarClicked.connect(lambda index: editor.select_unit(index == 1))
        self.diagram.location_clicked.connect(self._apply_location)
        self.diagram.armor_changed.connect(self._set_armor)
        self.parts_table.row_activated.connect(self._edit_part)
        editor.changed.connect(self.invalidate_view)
        new_menu = self.new_button.menu()
        new_menu.aboutToShow.connect(lambda: new_menu.setActiveAction(new_menu.actions()[0]))
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._on_focus_changed)
        self.catalog_panel.show_catalog(editor.catalog)  # Pages are created in idle time.

    def _create_content(self) -> QWidget:
        toolbar = create_hbox(
            (self.name_edit, 1),
            self.new_button,
            create_button("Open…", self._open_library),
            create_button("Save", self._save_design),
            create_button("Generate…", self._open_generator),
            create_button("Try…", self._try_design),
            self.undo_button,
            self.redo_button,
            spacing=4,
        )
        spread_button = create_button("Spread spare weight", self._spread_armor, "small")
        diagram = create_card_frame(
            (self.diagram, 1),
            create_hbox(self.armor_label, STRETCH, spread_button),
            spacing=4,
            margin=6,
        )
        part_buttons = create_hbox(
            create_button("Edit…", self._edit_part, "small"),
            create_button("Remove", self._remove_part, "small"),
            STRETCH,
            spacing=6,
        )
        parts = create_card_frame(
            self.unit_tabs, (self.parts_table, 1), part_buttons, spacing=4, margin=6
        )
        vehicle = create_hbox((diagram, 10), (parts, 11), spacing=6)
        middle = create_vbox(toolbar, self.frame_panel, (vehicle, 1), spacing=6)
        top = create_hbox((self.catalog_panel, 38), (middle, 62), spacing=6)
        left = create_vbox((top, 1), self.stat_line_panel, spacing=6)
        tab_stops = (
            *(
                self.catalog_panel.search_edit,
                self.catalog_panel.group_combo,
                self.catalog_panel.table,
            ),
            self.name_edit,
            *self.frame_panel.controls,
            *chain.from_iterable(self.diagram.armor_fields.values()),
            self.parts_table,
        )
        content = wrap_layout(create_hbox((left, 1), self.summary_panel, spacing=6))
        for previous_widget, next_widget in pairwise(tab_stops):
            QWidget.setTabOrder(previous_widget, next_widget)
        return content

    def refresh_view(self) -> None:
        notice = PRIVACY_MODE_MESSAGE * self.session.is_privacy_mode
        if not notice:
            try:
                self._show_design()
            except ValidationError as error:
                notice = f"{error} Restore it in House rules, or press N for a new design."
        self.notice_label.setText(notice)
        self.notice_label.setVisible(bool(notice))
        self._content.setVisible(not notice)
        was_editable, self._is_editable = self._is_editable, not notice
        if was_editable != self._is_editable or notice:
            self._show_key_bindings()

    def _show_key_bindings(self) -> None:
        self.setFocusProxy(self.catalog_panel.table if self._is_editable else self.notice_label)
        if self.isVisible():
            self.setFocus()
            self.session.command_bar.show_prompt(key_bindings=self.get_key_bindings())

    def _show_design(self) -> None:
        editor = self.editor
        catalog, design, unit = editor.catalog, editor.design, editor.unit
        stats = compute_stats(catalog, design)
        self.summary_panel.setFixedWidth(theme.scale_pixels(280))
        self.catalog_panel.show_catalog(catalog)
        if self.name_edit.text() != design.name:
            self.name_edit.setText(design.name)
        self.undo_button.setEnabled(bool(editor.undo_stack))
        self.redo_button.setEnabled(bool(editor.redo_stack))
        self.unit_tabs.setVisible(design.sidecar is not None)
        self.unit_tabs.setCurrentIndex(editor.is_sidecar_selected)
        self.frame_panel.update_controls()
        self.diagram.show_unit(catalog, unit, self.frame_panel.has_metal)
        self.armor_label.setText(f"Armor: {sum(a.points for a in unit.armor.values())} points")
        totals = (editor.is_sidecar_selected and stats.sidecar_totals) or stats.totals
        self.parts_table.set_items(list_part_items(catalog, unit, totals))
        self.parts_table.ensure_selection()
        self.summary_panel.show_stats(stats)
        self.stat_line_panel.show_design()

    def get_key_bindings(self) -> list[KeyBinding]:
        if self.session.is_privacy_mode:
            return []
        if not self._is_editable:
            return [
                KeyBinding("N", "New", partial(self._create_design, BodyKind.CAR)),
                KeyBinding("O", "Open", self._open_library),
            ]
        editor, stat_line = self.editor, self.stat_line_panel
        return [
            self._get_enter_binding(),
            KeyBinding("/", "Search", self.catalog_panel.focus_search),
            KeyBinding("V", "Frame", self._focus_frame),
            KeyBinding("A", "Armor", self.diagram.focus_armor),
            KeyBinding("S", "Spread", self._spread_armor),
            KeyBinding("I", "Installed", self.parts_table.setFocus),
            KeyBinding("E", "Edit", self._edit_part),
            KeyBinding("Delete", "Remove", self._remove_part),
            KeyBinding("P", "Buy or refit", self._submit_design),
            KeyBinding("O", "Open", self._open_library),
            KeyBinding("G", "Generate", self._open_generator),
            KeyBinding("D", "Try", self._try_design),
            KeyBinding("Ctrl+S", "Save", self._save_design),
            KeyBinding("N", "New", self.new_button.animateClick),
            KeyBinding("W", "Team", self.summary_panel.team_combo.setFocus),
            KeyBinding("=", "Totals", self.summary_panel.totals_table.setFocus),
            KeyBinding(
                "K", "Cycle or sidecar", lambda: editor.select_unit(not editor.is_sidecar_selected)
            ),
            KeyBinding("C", "Copy stat line", stat_line.copy_stat_line),
            KeyBinding("Ctrl+V", "Paste stat line", stat_line.paste_stat_line),
            KeyBinding("X", "Custom part", self._add_custom_part),
            KeyBinding("Esc", "Catalog", self.catalog_panel.table.setFocus),
            *(
                KeyBinding(key, f"Add to {location}", partial(self._apply_location, location))
                for location, key in LOCATION_KEYS.items()
            ),
            *self._list_history_bindings(),
        ]

    def _get_enter_binding(self) -> KeyBinding:
        widget, catalog_panel = self.focusWidget(), self.catalog_panel
        if widget is self.parts_table:
            return KeyBinding("Enter", "Edit", self._edit_part)
        if isinstance(widget, QPushButton):
            return KeyBinding("Enter", "Open", widget.animateClick)
        if widget in (catalog_panel.table, self.notice_label, self, None):
            return KeyBinding("Enter", "Add", self._add_catalog_item)
        text = "Select" if widget is catalog_panel.search_edit else "Done"
        return KeyBinding("Enter", text, catalog_panel.table.setFocus)

    def _on_focus_changed(self) -> None:
        if self.isVisible() and self.isAncestorOf(QApplication.focusWidget() or self.window()):
            self.session.command_bar.show_prompt(key_bindings=self.get_key_bindings())

    def _list_history_bindings(self) -> list[KeyBinding]:
        """Return the undo and redo keys, unless the window must handle a campaign step."""
        editor = self.editor
        return [
            KeyBinding(key, "", callback, is_visible=False)
            for key, stack, callback in (
                ("Ctrl+Z", editor.undo_stack, editor.undo_edit),
                ("Ctrl+Shift+Z", editor.redo_stack, editor.redo_edit),
                ("Ctrl+Y", editor.redo_stack, editor.redo_edit),
            )
            if editor.is_next_step(stack)
        ]

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(find_binding(event, self.get_key_bindings()) is not None)
            return event.isAccepted()
        return super().event(event)

    def showEvent(self, event: QShowEvent) -> None:
        self.invalidate_view()  # Another page may have selected a team.
        super().showEvent(event)

    def _open_library(self) -> None:
        self.session.open_dialog(LibraryDialog)

    def _try_design(self) -> None:
        self._rename_design()
        self.session.open_dialog(TrialDialog)

    def _focus_frame(self) -> None:
        controls = (c for c in self.frame_panel.controls if c.isEnabled() and c.isVisible())
        next(controls).setFocus()

    def _list_new_items(self) -> list[tuple[str, Callable[[], object]]]:
        return [(k.capitalize(), partial(self._create_design, BodyKind(k))) for k in VehicleKind]

    def _create_design(self, kind: BodyKind) -> None:
        editor = self.editor
        self.frame_panel.cancel_metal_request()
        self.session.try_operation(
            lambda: editor.set_draft(Draft(selection.create_default_design(editor.catalog, kind)))
        )

    def _rename_design(self) -> None:
        if (name := " ".join(self.name_edit.text().split())) != self.editor.design.name:
            self.editor.apply_edit(lambda design: replace(design, name=name))

    def _save_design(self) -> None:
        self._rename_design()
        if self.session.run_command(designs.save_design, design=self.editor.design):
            self.session.show_message(f"Saved {self.editor.design.name} in the library.", "good")

    def _submit_design(self) -> None:
        self._rename_design()
        if enemy := self.editor.draft.enemy:
            self.session.open_dialog(dialogs.create_enemy_dialog, enemy)
        elif vehicle := self.editor.find_refitted_vehicle():
            self.session.open_dialog(dialogs.create_refit_dialog, vehicle)
        else:
            self.session.open_dialog(dialogs.create_buy_dialog, self.summary_panel.team_combo.value)

    def _add_custom_part(self) -> None:
        self.session.open_dialog(CustomPartDialog, self.catalog_panel.search_edit.setText)

    def _add_catalog_item(self, location: Location | None = None) -> None:
        if (item := self.catalog_panel.table.current_item) is None:
            self.session.show_message("No part is selected in the catalog.", "bad")
            return
        editor, previous_ids = self.editor, {part.id for part in self.editor.unit.parts}
        editor.apply_edit(
            lambda design: selection.select_entry(
                editor.catalog,
                design,
                item.id,
                item.entry,
                location,
                is_in_sidecar=editor.is_sidecar_selected,
                selected_part_id=self.parts_table.current_key or "",
            )
        )
        for part_id in {part.id for part in editor.unit.parts} - previous_ids:
            self.parts_table.select_key(part_id)
        if isinstance(item.entry, ArmorType) and item.entry.is_metal:
            self.frame_panel.request_metal()

    def _apply_location(self, location: Location) -> None:
        """Add the catalog's selection at location, or move the focused installed part there."""
        if self.focusWidget() is not self.parts_table:
            self._add_catalog_item(location)
        elif (part := self._get_selected_part()) and part.location in LOCATION_KEYS:
            self.editor.apply_edit(
                lambda design: editing.move_part(self.editor.catalog, design, part.id, location)
            )
        elif part:
            self.session.show_message(f"{part.id} is not mounted on a face.", "bad")

    def _get_selected_part(self) -> InstalledPart | None:
        if (item := self.parts_table.current_item) is None:
            self.session.show_message("No installed part is selected.", "bad")
        return item.part if item else None

    def _edit_part(self) -> None:
        if part := self._get_selected_part():
            self.session.open_dialog(PartDialog, part)

    def _remove_part(self) -> None:
        row_index, table = self.parts_table.currentIndex().row(), self.parts_table
        if part := self._get_selected_part():
            self.editor.apply_edit(
                lambda design: editing.uninstall_part(self.editor.catalog, design, part.id)
            )
            table.selectRow(min(row_index, len(table.cell_model.rows) - 1))

    def _set_armor(self, face: str, armor: Armor) -> None:
        self.editor.apply_unit_edit(lambda unit: replace(unit, armor=unit.armor | {face: armor}))

    def _spread_armor(self) -> None:
        editor, previous_design = self.editor, self.editor.design
        is_in_sidecar = editor.is_sidecar_selected
        editor.apply_edit(
            partial(armor_spreading.spread_armor, editor.catalog, is_in_sidecar=is_in_sidecar)
        )
        if editor.design == previous_design:
            self.session.show_message("There is no spare weight for more armor.")
