"""The log. A command's first log entry sets the label of its undo step."""

from collections import Counter
from collections.abc import Sequence

from rallymarshal.core.errors import OverrideRequiredError
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.core.rule_context import LogMessage
from rallymarshal.core.text import clean_text
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import LogEntry, Stage


def set_undo_label(db: Database, label: str) -> None:
    """Set the undo label unless it is set. It is shown in privacy mode, so it must be public."""
    db.command.label = db.command.label or label


def write_log_entry(
    db: Database,
    text: str,
    *,
    label: str = "",
    event_id: EventId | None = None,
    stage_id: StageId | None = None,
    public: bool = False,
    headline: bool = False,
) -> None:
    """Log text, and set the undo label to label or else text. Pass label if text is secret."""
    set_undo_label(db, label or text)
    db.insert_row(
        LogEntry(
            step=db.command.step_id,
            event_id=event_id,
            stage_id=stage_id,
            text=text,
            public=public,
            headline=headline,
        )
    )


def require_override(db: Database, violation: str, override_reason: str) -> None:
    """Log override_reason, or raise OverrideRequiredError(violation) if it is blank."""
    if not override_reason.strip():
        raise OverrideRequiredError(violation)
    db.insert_row(
        LogEntry(
            step=db.command.step_id,
            text=f"Override: {violation} Reason: {clean_text(override_reason)}",
        )
    )


def sync_stage_messages(db: Database, stage: Stage, messages: Sequence[LogMessage]) -> None:
    """Make the stage's stored messages equal messages."""
    expected = Counter(messages)
    for entry in db.find_rows(LogEntry.Filter(stage_id=stage.id, is_stage_message=True)):
        message = LogMessage(entry.text, entry.public, entry.headline)
        if expected[message]:
            expected[message] -= 1
        else:
            db.delete_rows(entry)
    db.insert_rows(
        [
            LogEntry(
                step=db.command.step_id,
                event_id=stage.event_id,
                stage_id=stage.id,
                text=message.text,
                public=message.public,
                is_stage_message=True,
                headline=message.headline,
            )
            for message in expected.elements()
        ]
    )


def get_recent_headlines(db: Database, event_id: EventId, limit: int = 5) -> list[str]:
    """Return up to limit of the event's latest public headlines, oldest first."""
    entries = db.find_newest_rows(
        LogEntry.Filter(event_id=event_id, headline=True, public=True), limit
    )
    return [entry.text for entry in reversed(entries)]
