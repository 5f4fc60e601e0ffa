"""The Log dock: newest entries first, and only the public ones in privacy mode."""

from rallymarshal.storage.rows import LogEntry, match_public
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.widgets.factories import create_vbox
from rallymarshal_ui.widgets.table_view import TableView

_PAGE_SIZE = 30


class LogPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.table = TableView(
            "Log", [Column("Entry")], placeholder_text="Every entry and roll will be listed here."
        )
        self.table.horizontalHeader().hide()
        self.setLayout(create_vbox(self.table))

    def refresh_view(self) -> None:
        self.table.set_rows(self._fetch_rows(0), self._fetch_rows)

    def _fetch_rows(self, offset: int) -> list[Row]:
        public = match_public(self.session.is_privacy_mode)
        return [
            Row(entry.id, [Cell(entry.text, "text" if entry.public else "muted", entry.headline)])
            for entry in self.session.db.find_newest_rows(
                LogEntry.Filter(public=public), _PAGE_SIZE, offset
            )
        ]
