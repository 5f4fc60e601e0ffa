"""The design's stat line, which can be copied or pasted over."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFrame

from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
from rallymarshal.core.errors import ValidationError
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.designer.draft import Draft, DraftEditor
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    create_button,
    create_hbox,
    create_label,
    create_scroll_area,
    create_vbox,
    set_style_role,
    wrap_layout,
)
lazy from rallymarshal.car_wars.design.resolution import list_discrepancies
lazy from rallymarshal.car_wars.design.stat_line.parser import parse_stat_line
lazy from rallymarshal.car_wars.design.stat_line.splitter import split_stat_lines


class StatLinePanel(QFrame):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__()
        self._session, self._editor = session, DraftEditor.get_instance(session)
        self.stat_line_label, self.reading_label = create_label(wrap=True), create_label(wrap=True)
        labels = create_vbox(self.reading_label, self.stat_line_label, STRETCH, spacing=2)
        buttons = create_vbox(
            create_button("Copy", self.copy_stat_line, "small"),
            create_button("Paste", self.paste_stat_line, "small"),
            STRETCH,
            spacing=4,
        )
        self.stat_line_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setProperty("role", "card")
        self.setLayout(create_hbox((create_scroll_area(wrap_layout(labels)), 1), buttons, margin=8))

    def show_design(self) -> None:
        self.setFixedHeight(theme.scale_pixels(92))
        self.stat_line_label.setText(format_stat_line(self._editor.catalog, self._editor.design))
        self.reading_label.setVisible(bool(pasted_line := self._editor.draft.pasted_line))
        if pasted_line:
            line = parse_stat_line(self._editor.catalog, pasted_line)
            discrepancies = list_discrepancies(self._editor.catalog, line)
            summary = discrepancies or ["✓ Every part and figure of the pasted line matches."]
            self.reading_label.setText(" ".join((*summary, *line.notes)))
            set_style_role(self.reading_label, "warn" if discrepancies else "good")

    def copy_stat_line(self) -> None:
        stat_line = format_stat_line(self._editor.catalog, self._editor.design)
        QGuiApplication.clipboard().setText(stat_line)
        self._session.show_message("Copied the stat line.", "good")

    def paste_stat_line(self) -> None:
        self._session.show_message("")
        self._session.try_operation(lambda: self._read_text(QGuiApplication.clipboard().text()))

    def _read_text(self, text: str) -> None:
        editor = self._editor
        stat_lines = split_stat_lines(editor.catalog, text).stat_lines
        if len(stat_lines) > 1:
            raise ValidationError(
                f"The clipboard has {len(stat_lines)} stat lines. Copy one, or use File ▸ Import."
            )
        stat_line = stat_lines[0][1]
        line = parse_stat_line(editor.catalog, stat_line)
        if line.design is None or line.kind is None:
            raise ValidationError("The pasted stat line names no car, cycle or trike body.")
        editor.set_draft(Draft(line.design, pasted_line=stat_line))
