"""Each storage fault gives a clear message, and leaves the file unchanged."""

import os
import shutil
import subprocess
import sys

import pytest

from rallymarshal import cli
from rallymarshal.campaign import recovery
from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.service import Campaign
from rallymarshal.core.errors import (
    CorruptFileError,
    FileMissingError,
    StorageError,
    ValidationError,
    WriteError,
)
from support import faults
from support.faults import add_team, execute_sql, linux_only, list_team_names
from support.files import build_subprocess_environment, dump_tables
from support.rallies import RallyDriver


@pytest.fixture
def campaign_path(campaign):
    """The path of a closed campaign, backed up after its first stage."""
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=60, B1=70, C1=80)
    rally.close_stage()
    campaign.backups.wait_until_idle()
    campaign.close()
    return campaign.file.path


def replace_with_foreign_database(path):
    path.unlink()
    execute_sql(path, "CREATE TABLE recipe (name TEXT)")


def corrupt_schema_text(path):
    """Overwrite every occurrence, because a split page can keep a stale copy of the text."""
    path.write_bytes(path.read_bytes().replace(b"CREATE TABLE team", b"CREATE \xffABLE team"))


CORRUPTIONS = {
    "empty": (lambda p: p.write_bytes(b""), "is empty"),
    "text": (lambda p: p.write_text("Dear diary\n" * 99), "isn't a Rally Marshal campaign"),
    "foreign": (replace_with_foreign_database, "another program's file"),
    "half": (lambda p: os.truncate(p, p.stat().st_size // 8192 * 4096), "truncated"),
    "last bytes": (lambda p: os.truncate(p, p.stat().st_size - 9), "truncated"),
    "header": (lambda p: faults.overwrite_bytes(p, 0, b"\0" * 100), "its start is damaged"),
    "id": (lambda p: faults.corrupt_root_page(p, "info"), "is damaged"),
    "table": (lambda p: faults.corrupt_root_page(p, "answer"), "is damaged"),
    "index": (lambda p: faults.corrupt_root_page(p, "ix_ledger_line_event_id"), "is damaged"),
    "schema": (corrupt_schema_text, "list of tables is corrupt"),
    "no table": (lambda p: execute_sql(p, "DROP TABLE house_rule"), "is damaged"),
    "no version": (lambda p: execute_sql(p, "DROP TABLE alembic_version"), "which format"),
    "blob": (lambda p: execute_sql(p, "UPDATE stage SET result = x'789c0102'"), "corrupt"),
    "undo": (
        lambda p: execute_sql(p, "UPDATE undo_step SET changes = x'00' WHERE id = 1"),
        "corrupt",
    ),
    "json": (
        lambda p: execute_sql(p, "UPDATE ledger_line SET reason = '{\"te' WHERE id = 1"),
        "corrupt",
    ),
    "enum": (lambda p: execute_sql(p, "UPDATE answer SET source = 'typo'"), "corrupt"),
    "utf-8": (lambda p: execute_sql(p, "UPDATE info SET name = CAST(x'ff' AS TEXT)"), "corrupt"),
}


@pytest.mark.parametrize("corruption", CORRUPTIONS)
def test_corrupt_file_is_reported_preserved_and_recoverable(campaign_path, corruption, capsys):
    corrupt_file, cause = CORRUPTIONS[corruption]
    corrupt_file(campaign_path)
    before = campaign_path.read_bytes()
    with pytest.raises(CorruptFileError, match=cause):
        Campaign.open_file(campaign_path)
    assert cli.main(["check", str(campaign_path)]) == 1
    assert "Its latest good backup" in capsys.readouterr().err
    assert (campaign_path.read_bytes(), list(campaign_path.parent.iterdir())) == (
        before,
        [campaign_path],
    )

    recovery.restore_backup_as(
        campaign_path.with_name("new.rally"), recovery.find_latest_valid_backup(campaign_path)
    )
    with Campaign.open_file(campaign_path.with_name("new.rally")) as restored:
        assert list_team_names(restored) == ["A", "B", "C"]


def test_moved_corrupt_file_is_identified_by_embedded_id(campaign_path):
    moved = campaign_path.rename(campaign_path.with_name("moved.rally"))
    faults.overwrite_bytes(moved, 0, b"\0" * 100)
    assert recovery.find_latest_valid_backup(moved).original_path == str(campaign_path)


def test_corrupt_result_gives_error_message_in_standings_command(campaign_path, capsys):
    execute_sql(campaign_path, "UPDATE stage SET published_result = x'00'")
    assert cli.main(["standings", str(campaign_path)]) == 1
    assert "is damaged: a stored record can't be read" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("script", "expected_error"),
    [
        ("UPDATE balance SET total = total + 1 WHERE id = 1", "but its lines add up to"),
        ("UPDATE ledger_line SET reason = '[1]'", "A row of ledger_line can't be read."),
        ("UPDATE entrant SET team_id = 99", "refers to a missing team"),
        ("UPDATE balance SET team_id = 1, entrant_id = 1", "exactly one owner"),
        ("UPDATE stage SET number = 2", "is missing"),
        ("UPDATE stage SET published_result = NULL", "only half closed"),
        ("UPDATE stage SET result = opening", "can't be read"),
        ("UPDATE event SET game = 'ludo'", "unknown game"),
        ("DELETE FROM undo_step WHERE id = 2", "The undo history has a gap."),
    ],
)
def test_audit_detects_inconsistent_data(campaign_path, script, expected_error):
    execute_sql(campaign_path, script)
    with Campaign.open_snapshot(campaign_path) as campaign:
        assert expected_error in audit_campaign(campaign.db)[0]


def test_newer_format_is_rejected_and_unchanged(campaign_path):
    execute_sql(campaign_path, "UPDATE alembic_version SET version_num = '9000'")
    before = campaign_path.read_bytes()
    for open_campaign in (Campaign.open_file, Campaign.open_snapshot):
        with pytest.raises(StorageError, match=r"newer Rally Marshal\. Update"):
            open_campaign(campaign_path)
    assert campaign_path.read_bytes() == before


def test_full_disk_rolls_back_command_and_retry_succeeds(campaign):
    before, notifications = dump_tables(campaign), []
    campaign.on_save_error = notifications.append
    campaign.listeners.append(notifications.append)
    free_disk_space = faults.simulate_full_disk(campaign)
    with pytest.raises(WriteError, match=r"disk is full\. Free some space") as raised:
        campaign.execute_command(faults.write_large_log_entry)
    assert (dump_tables(campaign), campaign.undo_label, notifications) == (
        before,
        None,
        [raised.value],
    )
    free_disk_space()
    campaign.execute_command(faults.write_large_log_entry)
    assert campaign.undo_label == "A long entry"


@linux_only
def test_partial_write_is_rolled_back(campaign):
    path = campaign.file.path
    before = path.read_bytes()
    with (
        faults.limit_file_size(len(before) + 8192),
        pytest.raises(WriteError, match="disk is full"),
    ):
        campaign.execute_command(faults.write_large_log_entry)
    assert (campaign.undo_label, path.read_bytes()) == (None, before)
    add_team(campaign, "A")
    assert audit_campaign(campaign.db) == []


@linux_only
def test_create_on_full_disk_leaves_no_file(tmp_path):
    with faults.limit_file_size(20_000), pytest.raises(WriteError, match="disk is full"):
        Campaign.create_file(tmp_path / "new.rally")
    assert list(tmp_path.iterdir()) == []


def test_create_requires_directory_unused_path_and_successful_setup(campaign, tmp_path):
    with pytest.raises(StorageError, match=r"There is no folder .*nowhere"):
        Campaign.create_file(tmp_path / "nowhere" / "new.rally")
    with pytest.raises(StorageError, match="never overwritten"):
        Campaign.create_file(campaign.file.path)
    with pytest.raises(ValidationError):
        Campaign.create_file(tmp_path / "new.rally", prepare=lambda draft: add_team(draft, ""))
    campaign.close()
    assert list(tmp_path.iterdir()) == [campaign.file.path]


@linux_only
@pytest.mark.parametrize(
    ("is_directory", "cause"), [(False, "is read-only"), (True, "read-only folder")]
)
def test_read_only_campaign_is_readable_but_not_writable(campaign_path, is_directory, cause):
    before = campaign_path.read_bytes()
    with faults.make_read_only(campaign_path.parent if is_directory else campaign_path):
        with pytest.raises(WriteError, match=cause):
            Campaign.open_file(campaign_path)
        assert (
            cli.main(["standings", str(campaign_path)])
            == cli.main(["check", str(campaign_path)])
            == 0
        )
    assert campaign_path.read_bytes() == before


@linux_only
def test_directory_becoming_read_only_fails_next_command(campaign, tmp_path):
    with faults.make_read_only(tmp_path), pytest.raises(WriteError, match="read-only folder"):
        add_team(campaign, "A")
    assert list_team_names(campaign) == []


def test_second_process_can_read_but_not_write(campaign):
    RallyDriver(campaign)

    def run_cli(*arguments):
        command = [sys.executable, "-m", "rallymarshal_ui", *arguments, campaign.file.path]
        return subprocess.run(
            command, capture_output=True, text=True, env=build_subprocess_environment()
        )

    process = run_cli("simulate", "--event", "bombard-rac")
    assert (process.returncode, process.stderr) == (
        1,
        "test.rally is open in another copy of Rally Marshal. Close it there first.\n",
    )
    assert run_cli("check").returncode == 0


def test_snapshot_is_isolated_and_does_not_block_writer(campaign):
    add_team(campaign, "A")
    with Campaign.open_snapshot(campaign.file.path) as reader:
        add_team(campaign, "B")
        assert list_team_names(reader) == ["A"]
        with pytest.raises(StorageError, match="only for reading"):
            add_team(reader, "C")


@linux_only
@pytest.mark.parametrize("change", ["removed", "replaced"])
def test_file_lost_while_open_is_saved_from_memory(campaign, tmp_path, change):
    path = campaign.file.path
    add_team(campaign, "A")
    path.unlink()
    if change == "replaced":
        path.write_text("Something else")
    with pytest.raises(FileMissingError, match=change):
        add_team(campaign, "B")
    assert path.read_text() == "Something else" if change == "replaced" else not path.exists()
    assert recovery.is_readable(campaign)
    recovery.save_copy(campaign, tmp_path / "rescued.rally")
    with Campaign.open_file(tmp_path / "rescued.rally") as recovered:
        assert list_team_names(recovered) == ["A"]


@linux_only
def test_closing_campaign_with_deleted_file_creates_backup(campaign):
    add_team(campaign, "A")
    campaign.file.path.unlink()
    campaign.close()
    campaign.backups.wait_until_idle()
    with Campaign.open_snapshot(
        recovery.find_latest_valid_backup(campaign.file.path).path
    ) as backup:
        assert list_team_names(backup) == ["A"]


def test_other_campaign_copied_over_open_file_is_never_written(campaign, tmp_path):
    """Both files are new, so their SQLite change counters are equal."""
    Campaign.create_file(tmp_path / "twin.rally").close()
    shutil.copy2(tmp_path / "twin.rally", campaign.file.path)
    with pytest.raises(FileMissingError, match="replaced"):
        add_team(campaign, "A")
    assert not recovery.is_readable(campaign)
    assert campaign.file.path.read_bytes() == (tmp_path / "twin.rally").read_bytes()


def test_modification_time_change_does_not_block_writes(campaign):
    os.utime(campaign.file.path, (1, 1))
    add_team(campaign, "A")
    assert list_team_names(campaign) == ["A"]


@linux_only
def test_paths_with_special_characters_are_supported(tmp_path, monkeypatch):
    directory = tmp_path / "Été #1? 100%20 [a]"
    directory.mkdir()
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data ?#% [é]"))
    path = directory / "Race #1?mode=ro %41.rally"
    with Campaign.create_file(path) as campaign:
        add_team(campaign, "A")
    with Campaign.open_file(path) as campaign:
        backup = campaign.backups.list_backups()[0]
        add_team(campaign, "B")
    recovery.restore_backup(path, backup)
    with Campaign.open_snapshot(path) as campaign:
        assert list_team_names(campaign) == ["A"]
    assert list(directory.iterdir()) == [path]


@linux_only
def test_unwritable_stdout_gives_no_traceback(campaign_path):
    def run_standings(output):
        command = [sys.executable, "-m", "rallymarshal_ui", "standings", campaign_path]
        process = subprocess.run(
            command,
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            env=build_subprocess_environment(),
        )
        os.close(output)
        return process.returncode, process.stderr

    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    assert run_standings(write_fd) == (141, "")
    full_fd = os.open("/dev/full", os.O_WRONLY)
    assert run_standings(full_fd) == (1, "The output can't be used: No space left on device.\n")
