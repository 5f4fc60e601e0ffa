from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from rallymarshal import cli
from rallymarshal.campaign import recovery
from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import get_event_game
from rallymarshal.core.errors import CorruptFileError, StorageError, ValidationError
from rallymarshal.storage import backups, copies
from rallymarshal.storage.backups import Backup, BackupTrigger
from support import faults
from support.faults import add_team, list_team_names
from support.files import dump_tables
from support.rallies import RallyDriver


def get_backup_triggers(campaign):
    campaign.backups.wait_until_idle()
    first, *later = [backup.trigger for backup in reversed(campaign.backups.list_backups())]
    assert first is BackupTrigger.OPENING  # Taken when the campaign was created.
    return later


def read_team_names(backup):
    with Campaign.open_snapshot(backup.path) as snapshot:
        assert audit_campaign(snapshot.db) == []
        return list_team_names(snapshot)


def play_stage(rally):
    rally.play_until_fights(A1=60, B1=70, C1=80)
    rally.close_stage()
    rally.campaign.backups.wait_until_idle()


def test_stage_and_race_end_create_backup_with_progress_label(campaign):
    rally = RallyDriver(campaign, stage_count=2)
    assert get_backup_triggers(campaign) == []
    play_stage(rally)
    play_stage(rally)
    campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    assert get_backup_triggers(campaign) == [BackupTrigger.STAGE, BackupTrigger.RACE]
    race, stage, _ = campaign.backups.list_backups()
    assert "stage 1" in stage.progress
    assert race.progress.endswith("finished and not yet settled")
    assert race.path.parent == backups.get_backup_root() / campaign.info.uid


def test_short_round_backups_are_throttled(campaign, monkeypatch):
    rally = RallyDriver(campaign, stage_count=9)
    monkeypatch.setattr(type(get_event_game(campaign.db, rally.event_id)), "has_long_stages", False)
    play_stage(rally)
    assert get_backup_triggers(campaign) == []
    monkeypatch.setattr("rallymarshal.campaign.backup.scheduler.MIN_BACKUP_INTERVAL_SECONDS", 0)
    play_stage(rally)
    assert get_backup_triggers(campaign) == [BackupTrigger.STAGE]


def test_close_and_open_back_up_only_after_changes(campaign):
    campaign.close()
    with Campaign.open_file(campaign.file.path) as reopened:
        assert get_backup_triggers(reopened) == []
        add_team(reopened, "A")
    assert get_backup_triggers(reopened) == [BackupTrigger.CLOSING]
    assert read_team_names(reopened.backups.list_backups()[0]) == ["A"]
    with Campaign.open_file(campaign.file.path) as reopened:
        reopened.backups.disable_backups()
        add_team(reopened, "B")
    with Campaign.open_file(campaign.file.path) as reopened:
        assert get_backup_triggers(reopened) == [BackupTrigger.CLOSING, BackupTrigger.OPENING]


def test_discarding_multiple_redo_steps_creates_backup(campaign):
    for name in "ABC":
        add_team(campaign, name)
    campaign.undo_step()
    add_team(campaign, "D")
    assert get_backup_triggers(campaign) == []
    campaign.undo_step(to_step_id=1)
    with pytest.raises(ValidationError):
        add_team(campaign, "")
    add_team(campaign, "E")
    assert get_backup_triggers(campaign) == [BackupTrigger.DISCARD]
    campaign.close()
    recovery.restore_backup(campaign.file.path, campaign.backups.list_backups()[0])
    with Campaign.open_file(campaign.file.path) as restored:
        restored.redo_step()
        restored.redo_step()
        assert list_team_names(restored) == ["A", "B", "D"]


def test_backup_includes_concurrent_commits_but_not_previews(campaign, monkeypatch):
    def write_during_backup(_):
        add_team(campaign, f"T{len(list_team_names(campaign))}")
        campaign.preview_command(faults.write_large_log_entry)

    monkeypatch.setattr(copies, "_PAGES_PER_STEP", 16)
    monkeypatch.setattr(copies, "time", SimpleNamespace(sleep=write_during_backup))
    backup = campaign.backups.create_backup(BackupTrigger.MANUAL)
    assert read_team_names(backup) == list_team_names(campaign) != []
    assert backup.stamp == campaign.file.stamp


def test_simulate_creates_at_most_one_backup_and_readers_none(tmp_path):
    path = str(tmp_path / "sim.rally")
    for expected in (0, 1):
        assert cli.main(["simulate", path, "--event", "bombard-rac", "--count", "2"]) == 0
        assert cli.main(["check", path]) == cli.main(["standings", path]) == 0
        assert len(list(backups.get_backup_root().glob("*/*.rally"))) == expected


def test_retention_keeps_recent_periodic_and_migration_backups():
    now = datetime(2030, 6, 15, 23, 59, tzinfo=UTC)
    ages = [timedelta(minutes=n) for n in range(600)] + [timedelta(days=n) for n in range(1, 900)]
    triggers = dict.fromkeys(ages, BackupTrigger.STAGE) | {
        timedelta(days=800): BackupTrigger.MIGRATION
    }
    history = [Backup(-n, now - age, triggers[age], "", n, "", "") for n, age in enumerate(ages)]
    retained = sorted(
        now - backup.created_at for backup in backups.select_retained_backups(history)
    )
    assert [age.seconds // 60 for age in retained if not age.days] == [
        *range(10),
        *range(60, 360, 60),
    ]
    assert [age.days for age in retained if age.days] == [
        *(1, 2, 3, 4, 5, 6, 13, 15, 20),
        *(46, 76, 107, 135, 166, 197, 227, 258, 288, 319, 800),
    ]


def test_backup_directory_is_pruned_without_orphan_files(campaign):
    for number in range(13):
        add_team(campaign, f"T{number}")
        newest = campaign.backups.create_backup(BackupTrigger.STAGE)
    retained = campaign.backups.list_backups()
    assert retained[0] == newest
    assert len(retained) in (10, 11)  # The backups may span two hours.
    assert len(list(newest.path.parent.iterdir())) == 2 * len(retained) + 1  # And the journal.


def test_corruption_found_by_backup_blocks_writes_and_keeps_valid_backups(campaign):
    errors = []
    campaign.on_backup_error = errors.append
    add_team(campaign, "A")
    valid_backup = campaign.backups.create_backup(BackupTrigger.MANUAL)
    faults.execute_sql(campaign.file.path, "UPDATE undo_step SET changes = x'00'")
    campaign.backups.start_backup(BackupTrigger.OPENING)
    campaign.backups.wait_until_idle()
    assert [type(error) for error in errors] == [CorruptFileError]
    assert campaign.backups.list_backups()[:-1] == [valid_backup]
    with pytest.raises(CorruptFileError):
        add_team(campaign, "B")


def test_restore_backs_up_current_state_first(campaign):
    add_team(campaign, "A")
    expected, backup = dump_tables(campaign), campaign.backups.create_backup(BackupTrigger.MANUAL)
    add_team(campaign, "B")
    campaign.close()
    recovery.restore_backup(campaign.file.path, backup)
    pre_restore = campaign.backups.list_backups()[0]
    assert dump_tables(campaign) == expected
    assert (pre_restore.trigger, read_team_names(pre_restore)) == (
        BackupTrigger.RESTORE,
        ["A", "B"],
    )
    Campaign.open_file(campaign.file.path).close()
    assert read_team_names(recovery.find_latest_valid_backup(campaign.file.path)) == ["A"]


def test_corrupt_backup_is_neither_restored_nor_offered(campaign):
    older = campaign.backups.create_backup(BackupTrigger.MANUAL)
    add_team(campaign, "A")
    newer = campaign.backups.create_backup(BackupTrigger.MANUAL)
    campaign.close()
    faults.corrupt_root_page(newer.path, "team")
    campaign.backups.backup_store.journal.path.unlink()
    with pytest.raises(StorageError, match=r"is damaged\. Choose another"):
        recovery.restore_backup(campaign.file.path, newer)
    assert recovery.find_latest_valid_backup(campaign.file.path) == older


def test_unwritable_backup_directory_allows_edits_but_blocks_restore(campaign, tmp_path, capsys):
    backup = campaign.backups.create_backup(BackupTrigger.MANUAL)
    campaign.close()
    campaign.backups.wait_until_idle()
    backups.get_backup_root().rename(tmp_path / "away")
    backups.get_backup_root().write_text("In the way")
    (backup,) = backups.list_backups(tmp_path / "away" / backup.path.parent.name)
    with Campaign.open_file(campaign.file.path) as reopened:
        add_team(reopened, "A")
    assert "No backup could be written" in capsys.readouterr().err
    before = dump_tables(campaign)
    with pytest.raises(StorageError, match="No backup could be written"):
        recovery.restore_backup(campaign.file.path, backup)
    assert dump_tables(campaign) == before


def test_save_copy_is_complete_and_replaces_only_earlier_copy(campaign, tmp_path):
    RallyDriver(campaign).announce_conditions()
    target = tmp_path / "copy.rally"
    recovery.save_copy(campaign, target)
    with Campaign.open_file(target) as copy:
        assert dump_tables(copy) == dump_tables(campaign)
        add_team(campaign, "D")
        with pytest.raises(StorageError, match="open in another copy"):
            recovery.save_copy(campaign, target)
    assert recovery.save_copy(campaign, target) == target
    assert dump_tables(copy) == dump_tables(campaign)
    (replaced,) = (b for b in campaign.backups.list_backups() if b.trigger is BackupTrigger.RESTORE)
    assert read_team_names(replaced) == ["A", "B", "C"]

    Campaign.create_file(tmp_path / "other.rally").close()
    (tmp_path / "link.rally").hardlink_to(campaign.file.path)
    for name, message in (("test", "own file"), ("link", "own file"), ("other", "isn't a copy")):
        with pytest.raises(ValidationError, match=message):
            recovery.save_copy(campaign, tmp_path / f"{name}.rally")
