"""The referee's private notes, on a stage, a team or a character."""

from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.stages.state import format_stage_name
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import clean_text
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Event, Note, Team


def save_note(db: Database, *, note: Note) -> None:
    """Insert note, or update the text of the note with its id. Empty text deletes that note."""
    text = clean_text(note.text)
    if note.id:
        old = db.get_row(Note, note.id)
        if not text:
            db.delete_rows(old)
        elif db.update_row(old, text=text) == old:
            return
    elif not text:
        raise ValidationError("The note is empty.")
    elif not (note.event_id or note.team_id):
        raise ValidationError("A note must be attached to a stage, a team or a character.")
    else:
        db.insert_row(replace(note, text=text))
    log.write_log_entry(db, "A private note")


def format_note_subject(db: Database, note: Note) -> str:
    if note.character_id:
        return db.get_row(Character, note.character_id).name
    if note.event_id:
        stage = format_stage_name(db, note.event_id, note.stage_number or 1)
        return f"{db.get_row(Event, note.event_id).name}, {stage}"
    # A note outlives a nested event that is deleted.
    return db.get_row(Team, note.team_id).name if note.team_id else "The campaign"
