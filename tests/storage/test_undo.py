import pytest

from rallymarshal.campaign import event_index, log
from rallymarshal.campaign.events.autoplay import play_event
from rallymarshal.campaign.service import Campaign
from rallymarshal.core.errors import ValidationError
from rallymarshal.storage import statistics
from rallymarshal.storage.rows import Balance, LedgerLine, LogEntry, UndoStep
from support.faults import add_team, list_team_names
from support.files import dump_tables
from support.rallies import RallyDriver


def test_undo_and_redo_survive_reopening(campaign):
    states = [dump_tables(campaign)]
    for name in "AB":
        add_team(campaign, name)
        states.append(dump_tables(campaign))
    campaign.close()
    for method, expected in (
        (Campaign.undo_step, 1),
        (Campaign.undo_step, 0),
        (Campaign.redo_step, 1),
        (Campaign.redo_step, 2),
    ):
        with Campaign.open_file(campaign.file.path) as reopened:
            method(reopened)
        assert dump_tables(campaign) == states[expected]


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM log_entry",
        "UPDATE team SET name = name || '!'",
        "INSERT OR REPLACE INTO house_rule SELECT id + 9, game, path, 'true' FROM house_rule",
    ],
)
def test_bulk_change_is_undone_exactly(campaign, statement):
    def run_statement(db):
        db.connection.exec_driver_sql(statement)
        log.set_undo_label(db, "Bulk")

    RallyDriver(campaign)
    before = dump_tables(campaign)
    campaign.file.apply_change(run_statement)
    after = dump_tables(campaign)
    campaign.undo_step()
    assert dump_tables(campaign) == before != after
    campaign.redo_step()
    assert dump_tables(campaign) == after


@pytest.mark.parametrize(
    "error", [ValidationError("No."), ZeroDivisionError(), KeyboardInterrupt()]
)
def test_failed_command_is_rolled_back(campaign, error):
    def fail_after_write(db):
        log.write_log_entry(db, "Half")
        assert db.find_last_row(LogEntry).text == "Half"
        raise error

    add_team(campaign, "A")
    campaign.undo_step()
    before = campaign.file.path.read_bytes()
    with pytest.raises(type(error)):
        campaign.execute_command(fail_after_write)
    assert (campaign.file.path.read_bytes(), campaign.db.find_last_row(LogEntry)) == (before, None)
    campaign.redo_step()
    assert list_team_names(campaign) == ["A"]


def test_growing_campaign_is_analysed_and_queries_use_indexes(tmp_path, monkeypatch):
    monkeypatch.setattr(statistics, "_INITIAL_THRESHOLD", 20)
    with Campaign.create_file(tmp_path / "long.rally", seed="long") as campaign:
        campaign.backups.automatic = False
        for _ in range(3):
            campaign.execute_command(play_event, event_id=RallyDriver(campaign).event_id)
        db, statements = campaign.db, []
        driver = db.connection.connection.driver_connection
        assert driver.execute("SELECT 1 FROM sqlite_stat1 WHERE tbl = 'ledger_line'").fetchall()
        db.cache.clear()
        driver.set_trace_callback(statements.append)
        db.find_rows(LedgerLine.Filter(stage_id=2, action_id=None))
        db.find_rows(LogEntry.Filter(stage_id=2, is_stage_message=True))
        db.find_rows(UndoStep.Filter(undone=True))
        event_index.find_unsettled_events(db)
        db.find_rows(Balance.Filter(team_id=(1, 2, 3)))
        driver.set_trace_callback(None)
        plans = [driver.execute(f"EXPLAIN QUERY PLAN {sql}").fetchone()[3] for sql in statements]
    assert [plan.split()[-2] for plan in plans] == [
        "ix_ledger_line_stage_id",
        "ix_log_entry_stage_id",
        "ix_undo_step_undone",
        "ix_event_state",
        "ix_balance_team_id",
    ]
