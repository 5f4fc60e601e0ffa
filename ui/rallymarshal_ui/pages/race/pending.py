"""The list of pending items. Activating an item opens the dialog or page that resolves it."""

from PySide6.QtGui import QKeyEvent

from rallymarshal.campaign.game_adapter import PendingItem
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.core.errors import ValidationError
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.panel import PRIVACY_MODE_MESSAGE
from rallymarshal_ui.framework.registry import UI_PLUGINS
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.widgets.factories import ValueComboBox, create_vbox
from rallymarshal_ui.widgets.keyboard import get_key_name
from rallymarshal_ui.widgets.table_view import TableView


def resolve_pending_item(session: CampaignSession, item: PendingItem) -> None:
    handlers = (
        plugin.load_pending_handler()
        for plugin in UI_PLUGINS.values()
        if plugin.load_pending_handler
    )
    if not any(handle_item(session, item) for handle_item in handlers):
        session.page_requested.emit("race")
        session.show_message(f"{item.text}. Resolve it on the Race page.")


def create_pending_dialog(session: CampaignSession) -> CommandDialog:
    """Return a dialog for choosing a pending item. Raise ValidationError if there is none."""
    dialog = CommandDialog(session, "Pending", "Open", width=560)
    dialog.require_private_access(None)
    if not (items := list_pending_items(session.db)):
        dialog.deleteLater()
        raise ValidationError("Nothing is pending.")
    combo = dialog.add_field("Item", ValueComboBox([(item.text, item) for item in items]))
    dialog.accepted.connect(lambda: resolve_pending_item(session, combo.value))
    return dialog


class PendingPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.table = TableView("Pending", [Column("Pending item")])
        self.table.horizontalHeader().hide()
        self.table.row_activated.connect(lambda item: resolve_pending_item(session, item))
        self.setLayout(create_vbox(self.table))

    def refresh_view(self) -> None:
        is_privacy_mode = self.session.is_privacy_mode
        self.table.placeholder_text = (
            PRIVACY_MODE_MESSAGE if is_privacy_mode else "Nothing is pending."
        )
        self.table.set_rows(
            [
                Row(
                    item, [Cell(item.text, explanation=f"{item.text}\nDouble-click to resolve it.")]
                )
                for item in ([] if is_privacy_mode else list_pending_items(self.session.db))
            ]
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (
            get_key_name(event) == "Enter"
            and self.table.current_key
            and not self.input_controller.input_text
        ):
            resolve_pending_item(self.session, self.table.current_key)
        else:
            event.ignore()
