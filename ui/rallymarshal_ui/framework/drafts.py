"""Unsaved note text, written on each keystroke to a per-user file outside the campaign."""

import zlib

import msgspec
from PySide6.QtWidgets import QLineEdit

from rallymarshal.core.errors import OverrideRequiredError, UserError
from rallymarshal.storage.rows import Note
from rallymarshal_ui.framework import settings
from rallymarshal_ui.framework.session import CampaignSession

_FILE_NAME = "drafts.ini"


class DraftStore:
    """One campaign's drafts for the editor called `editor_id`, newest first."""

    def __init__(self, session: CampaignSession, editor_id: str) -> None:
        self._key = f"{session.campaign.info.uid}/{editor_id}"
        try:
            self.drafts = msgspec.json.decode(
                settings.read_setting(self._key, "[]", _FILE_NAME), type=list[Note]
            )
        except msgspec.DecodeError:
            self.drafts = []
        self.current: Note | None = None
        """The element of `drafts` that is being edited."""

    def update_draft(self, draft: Note | None) -> None:
        """Replace `current` with `draft`, or delete it if `draft` is None."""
        others = [other for other in self.drafts if other is not self.current]
        self.drafts, self.current = [draft, *others] if draft else others, draft
        settings.write_setting(self._key, msgspec.json.encode(self.drafts).decode(), _FILE_NAME)


def bind_override_draft(session: CampaignSession, error: UserError, editor: QLineEdit) -> None:
    """Call it just before the hidden `editor` is shown for `error`. Each rule has its own draft."""
    if isinstance(error, OverrideRequiredError) and editor.isHidden():
        bind_draft(session, f"override/{zlib.crc32(str(error).encode())}", editor)
        editor.selectAll()


def bind_draft(session: CampaignSession, editor_id: str, editor: QLineEdit) -> None:
    """Restore and autosave the text of `editor`. Clearing `editor` deletes the draft.

    In privacy mode nothing is restored, and new text is stored as a separate draft.
    """
    store = DraftStore(session, editor_id)
    if store.drafts and not session.is_privacy_mode:
        store.current = store.drafts[0]
        editor.setText(store.current.text)
    editor.textChanged.connect(lambda text: store.update_draft(Note(text=text) if text else None))
