"""The change journal, the ancestry of copies, and the content digest."""

import random
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing

import pytest

from rallymarshal import cli
from rallymarshal.campaign import recovery
from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.service import Campaign, FileConflictError
from rallymarshal.core.errors import CorruptFileError, FileMissingError, StorageError
from rallymarshal.storage.backups import BackupTrigger
from rallymarshal.storage.journal import Journal
from rallymarshal.storage.tables import metadata
from support import faults
from support.faults import add_team, linux_only, list_team_names
from support.files import build_subprocess_environment, dump_tables
from support.home_directory import redirect_home
from support.rallies import RallyDriver


def add_teams(campaign, names):
    for name in names:
        add_team(campaign, name)


def read_team_names(path):
    with Campaign.open_snapshot(path) as campaign:
        assert audit_campaign(campaign.db) == []
        return "".join(list_team_names(campaign))


def play_on_other_computer(path, names, monkeypatch):
    with monkeypatch.context() as patch:
        redirect_home(patch, path.parent / "other computer")
        with Campaign.open_file(path) as campaign:
            add_teams(campaign, names)


@pytest.fixture
def old_copy(campaign, tmp_path):
    """The path of a copy that has team A, as the open campaign has."""
    add_team(campaign, "A")
    return recovery.save_copy(campaign, tmp_path / "old.rally")


def test_entries_survive_an_older_file_copied_over_the_open_one(campaign, old_copy):
    add_teams(campaign, "BCDEFX")
    campaign.undo_step()
    shutil.copyfile(old_copy, campaign.file.path)
    with pytest.raises(FileMissingError, match="replaced"):
        add_team(campaign, "G")
    campaign.close()
    backup = recovery.find_latest_valid_backup(campaign.file.path)
    assert (backup.trigger, read_team_names(backup.path)) == (BackupTrigger.FILE_MISSING, "ABCDEF")
    with Campaign.open_file(backup.path) as recovered:
        recovered.redo_step()
        assert list_team_names(recovered)[-1] == "X"


def test_journal_is_written_automatically_on_background_thread(campaign, monkeypatch):
    append_commits, threads, written = Journal.append_commits, [], threading.Event()

    def record_thread(journal, commits):
        append_commits(journal, commits)
        threads.append(threading.current_thread())
        written.set()

    campaign.backups.wait_until_idle()
    monkeypatch.setattr(Journal, "append_commits", record_thread)
    add_team(campaign, "A")
    assert written.wait(timeout=30)
    assert threading.current_thread() not in threads
    assert campaign.backups.backup_store.journal.get_head() == campaign.file.get_head()


def test_entries_survive_a_crash_followed_by_loss_of_the_file(campaign):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=60, B1=70, C1=80)
    expected = dump_tables(campaign)
    campaign.backups.wait_until_idle()
    campaign.backups.disable_backups()  # A crash takes no backup on closing.
    campaign.close()
    campaign.file.path.unlink()
    recovery.restore_backup_as(
        campaign.file.path, recovery.find_latest_valid_backup(campaign.file.path)
    )
    assert dump_tables(campaign) == expected
    assert read_team_names(campaign.file.path) == "ABC"


def test_journal_replaces_a_corrupt_newest_backup(campaign):
    add_teams(campaign, "AB")
    campaign.close()
    campaign.backups.wait_until_idle()
    faults.corrupt_root_page(campaign.backups.list_backups()[0].path, "team")
    assert read_team_names(recovery.find_latest_valid_backup(campaign.file.path).path) == "AB"


def test_journal_is_pruned_to_the_previous_backup(campaign):
    for names in ("AB", "CD", "EF"):
        add_teams(campaign, names)
        campaign.backups.create_backup(BackupTrigger.STAGE)
    (chain,) = campaign.backups.backup_store.journal.read_chains()
    assert [commit.id.number for commit in chain] == [5, 6, 7]


def test_corrupt_journal_is_reported_and_restarted(campaign):
    errors = []
    campaign.on_backup_error = errors.append
    campaign.backups.wait_until_idle()
    campaign.backups.backup_store.journal.path.write_bytes(b"\xab" * 5000)
    add_team(campaign, "A")
    campaign.backups.wait_until_idle()
    campaign.backups.wait_until_idle()
    assert ["journal was corrupt" in str(error) for error in errors] == [True]
    assert campaign.backups.backup_store.journal.get_head() == campaign.file.get_head()


@pytest.mark.parametrize(
    ("other_teams", "relation"), [("", "is older than"), ("XYZ", "have diverged")]
)
def test_replaced_file_is_detected_and_both_versions_are_kept(
    campaign, old_copy, monkeypatch, other_teams, relation
):
    path = campaign.file.path
    add_teams(campaign, "BC")
    campaign.close()
    play_on_other_computer(old_copy, other_teams, monkeypatch)
    old_copy.replace(path)
    content = path.read_bytes()
    for _ in range(2):
        with pytest.raises(FileConflictError, match=relation) as raised:
            Campaign.open_file(path)
    conflict = raised.value
    assert ("A" + other_teams)[-1] in conflict.file_progress[1]
    assert "C" in conflict.local_progress[1]
    assert path.read_bytes() == content

    Campaign.open_file(path, accept_conflict=True).close()
    with Campaign.open_file(path) as accepted:
        for number in range(12):
            add_team(accepted, f"T{number}")
            accepted.backups.create_backup(BackupTrigger.STAGE)
    assert read_team_names(conflict.backup.path) == "ABC"


def test_file_with_newer_commits_from_other_computer_opens_normally(campaign, monkeypatch):
    add_team(campaign, "A")
    campaign.close()
    play_on_other_computer(campaign.file.path, "B", monkeypatch)
    with Campaign.open_file(campaign.file.path) as reopened:
        assert list_team_names(reopened) == ["A", "B"]


def test_command_line_does_not_write_to_an_older_file(campaign, old_copy, tmp_path, capsys):
    add_team(campaign, "B")
    campaign.close()
    old_copy.replace(campaign.file.path)
    (tmp_path / "roster.csv").write_text("Team,Vehicle\nZ,Zoom\n")
    assert cli.main(["import", str(campaign.file.path), "roster", f"{tmp_path}/roster.csv"]) == 1
    assert "is older than the play that this computer saved" in capsys.readouterr().err
    assert read_team_names(campaign.file.path) == "A"


@pytest.mark.parametrize("command", ["check", "export"])
def test_command_line_warns_when_it_reads_an_older_file(
    campaign, old_copy, tmp_path, capsys, monkeypatch, command
):
    add_team(campaign, "B")
    campaign.close()
    monkeypatch.chdir(campaign.file.path.parent)
    arguments = [command, campaign.file.path.name]
    arguments += [str(tmp_path / "campaign.json")] * (command == "export")
    assert (cli.main(arguments), capsys.readouterr().err) == (0, "")
    old_copy.replace(campaign.file.path)
    assert cli.main(arguments) == 0
    assert "lacks play that this computer saved in it" in capsys.readouterr().err


@pytest.mark.parametrize("own_teams", ["", "B", "BCDEF"])
def test_save_copy_preserves_diverged_copy(campaign, old_copy, monkeypatch, own_teams):
    play_on_other_computer(old_copy, "XYZ", monkeypatch)
    add_teams(campaign, own_teams)
    saved_path = recovery.save_copy(campaign, old_copy)
    assert saved_path == old_copy.with_name("old (other).rally")
    assert (read_team_names(old_copy), read_team_names(saved_path)) == ("AXYZ", "A" + own_teams)


def dump_all_rows(path):
    with closing(sqlite3.connect(path)) as connection:
        return [
            connection.execute(f'SELECT * FROM "{name}"').fetchall() for name in metadata.tables
        ]


def test_check_detects_every_bit_flip_that_changes_a_row(campaign, tmp_path):
    RallyDriver(campaign).play_until_fights(A1=60, B1=70, C1=80)
    campaign.close()
    content, rows = campaign.file.path.read_bytes(), dump_all_rows(campaign.file.path)
    rng, changed_count, path = random.Random(11), 0, tmp_path / "flipped.rally"
    for offset in rng.sample([offset for offset, byte in enumerate(content) if byte], 60):
        path.write_bytes(content)
        faults.overwrite_bytes(path, offset, bytes([content[offset] ^ 1 << rng.randrange(8)]))
        try:
            with Campaign.open_snapshot(path) as flipped:
                is_valid = not audit_campaign(flipped.db)
        except StorageError:
            is_valid = False
        changed_count += not is_valid
        assert not is_valid or dump_all_rows(path) == rows, offset
    assert changed_count >= 30


def test_changed_name_fails_check_and_backup_even_after_a_later_edit(campaign):
    add_team(campaign, "Aurora")
    campaign.close()
    faults.execute_sql(campaign.file.path, "UPDATE team SET name = 'Burora'")
    with Campaign.open_file(campaign.file.path, back_up=False) as reopened:
        reopened.undo_step()
        assert audit_campaign(reopened.db) == [
            "The file is damaged: its content differs from what was saved."
        ]
        with pytest.raises(CorruptFileError, match="content differs"):
            reopened.backups.create_backup(BackupTrigger.MANUAL)
        reopened.backups.disable_backups()


def test_hard_link_does_not_bypass_the_lock(campaign, tmp_path):
    link = tmp_path / "link.rally"
    link.hardlink_to(campaign.file.path)
    command = [sys.executable, "-m", "rallymarshal_ui", "simulate", link, "--event", "bombard-rac"]
    process = subprocess.run(
        command, capture_output=True, text=True, env=build_subprocess_environment()
    )
    assert process.stderr.startswith("link.rally is open in another copy")


@linux_only
def test_latin1_file_name_is_backed_up_and_recovered(tmp_path):
    path = tmp_path / "caf\udce9.rally"
    with Campaign.create_file(path) as campaign:
        add_team(campaign, "A")
        campaign.backups.wait_until_idle()
        campaign.backups.disable_backups()
    path.unlink()
    assert read_team_names(recovery.find_latest_valid_backup(path).path) == "A"
