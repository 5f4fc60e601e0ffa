"""Drop handling for the main window: opens a campaign file, and imports anything else."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QDropEvent

from rallymarshal.campaign.service import CAMPAIGN_SUFFIX
from rallymarshal.core.errors import UserError, ValidationError
from rallymarshal_ui.dialogs.import_export.import_dialog import (
    ImportDialog,
    accept_as_copy,
    read_mime_source,
)
from rallymarshal_ui.framework.file_dialogs import get_local_paths
from rallymarshal_ui.framework.window import CampaignWindow


def handle_drop(window: CampaignWindow, event: QDropEvent) -> None:
    """Accept event and defer the work, so that the drag source isn't blocked."""
    accept_as_copy(event)
    paths = get_local_paths(event.mimeData().urls())
    try:
        if len(paths) == 1 and paths[0].suffix == CAMPAIGN_SUFFIX:
            QTimer.singleShot(0, window, lambda: window.open_campaign(paths[0]))
        elif session := window.session:
            source = read_mime_source(event.mimeData())
            QTimer.singleShot(0, session, lambda: ImportDialog.show_source(session, source))
        else:
            raise ValidationError(
                "Start or open a campaign first, then drop the file or text again."
            )
    except UserError as error:
        window.command_bar.show_message(str(error), "bad")
