"""The referee's private notes, on the teams page and the race page."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtGui import QKeySequence, QShortcut, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit

from rallymarshal.campaign import notes
from rallymarshal.campaign.roster import teams
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, TeamId
from rallymarshal.storage.rows import Character, Note
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.drafts import DraftStore
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.panel import PRIVACY_MODE_MESSAGE
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.team_panel import TeamPage
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.pages.teams.tab import TeamTab, create_card
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_button,
    create_hbox,
    create_vbox,
)
from rallymarshal_ui.widgets.keyboard import format_shortcuts
from rallymarshal_ui.widgets.table_view import TableView

_PAGE_SIZE = 40


class NoteDialog(CommandDialog):
    """Edits note, or if it is None, creates a note on the current stage."""

    def __init__(self, session: CampaignSession, note: Note | None = None) -> None:
        is_stored = note is not None and bool(note.id)
        intro = format_shortcuts(
            "Hidden from the players. Ctrl+Enter saves, and Esc keeps a draft."
        )
        intro += " Saving an empty note deletes it." * is_stored
        super().__init__(session, "Private note", "Save", intro, 520)
        self.require_private_access(None)
        subjects = [note] if note else []
        if not is_stored:
            subjects = list(dict.fromkeys([*subjects, *self._list_subjects()]))
        if not subjects:
            self.deleteLater()
            raise ValidationError("A note needs a subject. Add a team or start an event first.")
        self._saved_text = note.text if note else ""
        self._drafts = DraftStore(session, "note")
        self._drafts.current = draft = self._find_draft(note)
        self.text = QPlainTextEdit(draft.text if draft else self._saved_text)
        self.text.moveCursor(QTextCursor.MoveOperation.End)
        self.text.setTabChangesFocus(True)
        self.add_field("Note", self.text)
        self.subject = self.add_field(
            "Subject", ValueComboBox([(notes.format_note_subject(self.db, s), s) for s in subjects])
        )
        if draft and not is_stored and (subject := replace(draft, id=0, text="")) in subjects:
            self.subject.set_value(subject)
        self.cancel_button.setText("Close")
        self.discard_button = create_button("Discard draft", self._discard_draft)
        self.discard_button.setEnabled(draft is not None)
        self.button_layout.insertWidget(0, self.discard_button)
        self.text.textChanged.connect(self._save_draft)
        self.subject.currentIndexChanged.connect(self._save_draft)
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.accept)

    def submit_form(self) -> None:
        self.execute_command(
            notes.save_note, note=replace(self.subject.value, text=self.text.toPlainText())
        )
        self._drafts.update_draft(None)

    def _find_draft(self, note: Note | None) -> Note | None:
        """Return the newest draft of `note`, or if it is None, of any note that isn't stored."""
        for draft in self._drafts.drafts:
            target = note or self.db.find_last_row(Note.Filter(id=draft.id))
            matches = target is not None and replace(target, text=draft.text) == draft
            if matches == (note is not None):
                return draft
        return None

    def _save_draft(self) -> None:
        text = self.text.toPlainText()
        modified = bool(text.strip()) and text != self._saved_text
        self._drafts.update_draft(replace(self.subject.value, text=text) if modified else None)
        self.discard_button.setEnabled(modified)

    def _discard_draft(self) -> None:
        self.text.setFocus()
        self.text.selectAll()
        self.text.insertPlainText(self._saved_text)  # Unlike setPlainText, this can be undone.

    def _list_subjects(self) -> list[Note]:
        subjects = []
        if stage_state := self.session.stage_state:
            numbers = range(stage_state.stage.number, 0, -1)
            subjects = [
                Note(text="", event_id=stage_state.event.id, stage_number=n) for n in numbers
            ]
        for team in teams.get_active_teams(self.db):
            members = self.db.find_rows(Character.Filter(team_id=team.id, dismissed=False))
            subjects.append(Note(text="", team_id=team.id))
            subjects += [Note(text="", team_id=team.id, character_id=c.id) for c in members]
        return subjects


def create_team_note_dialog(session: CampaignSession, team_id: TeamId) -> CommandDialog:
    return NoteDialog(session, Note(text="", team_id=team_id))


def create_character_note_dialog(
    session: CampaignSession, character_id: CharacterId
) -> CommandDialog:
    team_id = session.db.get_row(Character, character_id).team_id
    return NoteDialog(session, Note(text="", team_id=team_id, character_id=character_id))


class NoteTable(TableView):
    def __init__(self, session: CampaignSession, width: int) -> None:
        super().__init__("Notes", [Column("Subject", width), Column("Note")])
        self._session = session
        self.row_activated.connect(lambda note: session.open_dialog(NoteDialog, note))

    def show_notes(self, empty_text: str, selection: Note.Filter) -> None:
        def fetch_page(offset: int) -> list[Row]:
            return [
                Row(
                    note,
                    [
                        Cell(subject, "muted"),
                        Cell(" ".join(note.text.split()), explanation=note.text),
                    ],
                )
                for note in self._session.db.find_newest_rows(selection, _PAGE_SIZE, offset)
                for subject in [notes.format_note_subject(self._session.db, note)]
            ]

        is_privacy_mode = self._session.is_privacy_mode
        self.placeholder_text = PRIVACY_MODE_MESSAGE if is_privacy_mode else empty_text
        self.set_rows(
            [] if is_privacy_mode else fetch_page(0), None if is_privacy_mode else fetch_page
        )
        self.ensure_selection()


class NotesTab(TeamTab):
    title = "Notes"

    def __init__(self, page: TeamPage) -> None:
        super().__init__(page)
        self.table = NoteTable(self.session, 220)
        bar = self.create_button_bar(
            KeyBinding("N", "New note", self.bind_team_dialog(create_team_note_dialog)),
            KeyBinding("E", "Edit note", self.bind_row_dialog(self.table, NoteDialog)),
        )
        self.setLayout(create_vbox(create_card("PRIVATE NOTES", self.table, bar)))
        self.setFocusProxy(self.table)

    def refresh_view(self) -> None:
        empty = "Press N to add a note on this team or one of its characters."
        self.table.show_notes(empty, Note.Filter(team_id=self.team_id))


class NotesPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.table = NoteTable(session, 130)
        add_button = create_button("New note…", partial(session.open_dialog, NoteDialog), "small")
        self.setLayout(
            create_vbox((self.table, 1), create_hbox(add_button, STRETCH, margin=6), spacing=0)
        )

    def refresh_view(self) -> None:
        self.table.show_notes(
            format_shortcuts("Press Ctrl+J to add a private note on this stage."), Note.Filter()
        )
