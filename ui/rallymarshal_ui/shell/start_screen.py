"""The start screen, and the dialogs that create or open a campaign."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QFileDialog, QLabel, QWidget

from rallymarshal.campaign.service import CAMPAIGN_SUFFIX, Campaign
from rallymarshal.core.text import clean_name, join_names
from rallymarshal.storage.windows_files import create_file_stem
from rallymarshal_resources import ROOT
from rallymarshal_ui.framework import settings
from rallymarshal_ui.framework.file_dialogs import get_default_directory
from rallymarshal_ui.framework.registry import UI_PLUGINS
from rallymarshal_ui.framework.window import CampaignWindow
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.centered_column import CenteredColumn
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    create_button,
    create_card_frame,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
    wrap_layout,
)
from rallymarshal_ui.widgets.keyboard import get_key_name
from rallymarshal_ui.widgets.table_view import TableView


def create_open_dialog(window: CampaignWindow) -> QFileDialog:
    name_filters = f"Campaigns (*{CAMPAIGN_SUFFIX});;All files (*)"
    dialog = QFileDialog(window, "Open campaign", str(get_default_directory()), name_filters)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.fileSelected.connect(lambda path: window.open_campaign(Path(path)))
    return dialog


class NewCampaignDialog(FormDialog):
    def __init__(self, window: CampaignWindow) -> None:
        intro = "A campaign is one file. Every entry is saved to it as you make it."
        super().__init__(window, "New campaign", ok_text="Create", intro=intro, width=520)
        self._window = window
        self.name_edit = self.add_field(
            "Name", create_line_edit(placeholder="Thursday night league")
        )
        self.directory_edit = create_line_edit(str(get_default_directory()), "Folder")
        self.add_field(
            "Folder",
            wrap_layout(
                create_hbox(self.directory_edit, create_button("Browse…", self._browse_directory))
            ),
        )

    def submit_form(self) -> None:
        name = clean_name(self.name_edit.text(), "campaign")
        stem = create_file_stem(name, "Campaign")
        path = Path(self.directory_edit.text()).expanduser() / f"{stem}{CAMPAIGN_SUFFIX}"
        self._window.set_campaign(Campaign.create_file(path, name=name))

    def _browse_directory(self) -> None:
        if directory := QFileDialog.getExistingDirectory(
            self, "Folder", self.directory_edit.text()
        ):
            self.directory_edit.setText(directory)


class StartScreen(QWidget):
    def __init__(self, window: CampaignWindow) -> None:
        super().__init__()
        self._window = window
        logo = QLabel()
        logo.setPixmap(QIcon(str(ROOT / "icons" / "rally-marshal.svg")).pixmap(72, 72))
        game_titles = [plugin.title for plugin in UI_PLUGINS.values()]
        subtitle = f"A referee's assistant for {join_names(game_titles)}"
        heading = create_vbox(
            create_label("Rally Marshal", "hero"), create_label(subtitle, "muted"), spacing=0
        )
        self.new_button = create_button(
            "New campaign", lambda: NewCampaignDialog(window).open(), "primary"
        )
        button_row = create_hbox(
            self.new_button,
            create_button("Open…", lambda: create_open_dialog(window).open()),
            create_button("Open demo", window.open_demo),
            STRETCH,
        )
        self.recent_table = TableView(
            "Recent campaigns",
            [Column("Recent campaigns", 240), Column("Progress")],
            placeholder_text="No recent campaigns. Create one, or open the demo, "
            "which starts in the middle of a stage.",
        )
        self.recent_table.setFixedHeight(theme.scale_pixels(244))
        self.recent_table.clicked.connect(self._open_selected_campaign)
        card = create_card_frame(self.recent_table, margin=6)
        content = wrap_layout(
            create_vbox(create_hbox(logo, (heading, 1), spacing=18), button_row, card, spacing=22)
        )
        self.setLayout(create_vbox(CenteredColumn(content, 780), margin=24))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        recent = settings.list_recent_campaigns()
        self.recent_table.set_rows(
            [
                Row(
                    path,
                    [Cell(path.stem, bold=True, explanation=str(path)), Cell(progress, "muted")],
                )
                for path, progress in recent
            ]
        )
        if recent:
            self.recent_table.select_key(recent[0][0])
        (self.recent_table if recent else self.new_button).setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if get_key_name(event) != "Enter":
            event.ignore()
        elif isinstance(focus_widget := self.focusWidget(), type(self.new_button)):
            focus_widget.click()
        else:
            self._open_selected_campaign()

    def _open_selected_campaign(self) -> None:
        if self.recent_table.current_key:
            self._window.open_campaign(self.recent_table.current_key)
