"""Large query results stay correct while only their changed rows are read again."""

import pytest

from rallymarshal.campaign import log
from rallymarshal.core.errors import ValidationError
from rallymarshal.storage.rows import LogEntry

PRIVATE_ENTRIES = LogEntry.Filter(public=False)


def list_texts(db):
    return "".join(entry.text for entry in db.find_rows(PRIVATE_ENTRIES))


def write_entries(db, texts):
    for text in texts:
        log.write_log_entry(db, text)


def update_entry(db, old_text, **changes):
    log.set_undo_label(db, "Edit")
    db.update_row(next(e for e in db.find_rows(LogEntry) if e.text == old_text), **changes)


@pytest.fixture
def db(campaign):
    campaign.execute_command(write_entries, "abcdefghij")
    assert list_texts(campaign.db) == "abcdefghij"
    return campaign.db


def test_unchanged_rows_are_not_decoded_again(campaign, db):
    first_entry = db.find_rows(PRIVATE_ENTRIES)[0]
    campaign.execute_command(write_entries, "k")
    assert list_texts(db) == "abcdefghijk"
    assert db.find_rows(PRIVATE_ENTRIES)[0] is first_entry


def test_rows_leave_and_enter_selection_in_id_order(campaign, db):
    campaign.execute_command(update_entry, "c", public=True)
    assert list_texts(db) == "abdefghij"
    campaign.execute_command(update_entry, "e", text="E")
    assert list_texts(db) == "abdEfghij"
    campaign.execute_command(update_entry, "c", public=False)
    assert list_texts(db) == "abcdEfghij"


def test_undo_and_redo_update_selection(campaign, db):
    campaign.execute_command(write_entries, "k")
    assert list_texts(db) == "abcdefghijk"
    campaign.undo_step()
    assert list_texts(db) == "abcdefghij"
    campaign.redo_step()
    assert list_texts(db) == "abcdefghijk"


def test_rollback_discards_rows_read_inside_command(campaign, db):
    def write_and_fail(db):
        write_entries(db, "k")
        raise ValidationError(list_texts(db))

    with pytest.raises(ValidationError, match="abcdefghijk"):
        campaign.execute_command(write_and_fail)
    assert list_texts(db) == "abcdefghij"


def test_bulk_write_is_read_in_full(campaign, db):
    campaign.execute_command(write_entries, "z" * 600)
    assert list_texts(db) == "abcdefghij" + "z" * 600
