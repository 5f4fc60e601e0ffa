"""Storage under Windows' rules for open files and reserved names, simulated on Linux."""

import sys

import pytest

from rallymarshal.campaign import recovery
from rallymarshal.campaign.service import Campaign
from rallymarshal.core.errors import StorageError
from rallymarshal.importers.sources import ImportSource
from rallymarshal.storage import output_files, windows_files
from rallymarshal.storage.backups import BackupTrigger
from rallymarshal.storage.journal import Journal
from support.faults import add_team, list_team_names
from support.windows import WindowsSimulator

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The simulator reads /proc")

OPEN_ELSEWHERE = "is open in another program. Close it there, and try again."


@pytest.fixture
def windows(monkeypatch):
    return WindowsSimulator(monkeypatch)


def write_output(path):
    output_files.write_atomically(b"new", output_files.validate_output_path(path))


def test_no_operation_replaces_or_deletes_a_file_that_it_has_open(windows, tmp_path):
    path, copy_path = tmp_path / "a.rally", tmp_path / "copy.rally"
    with Campaign.create_file(path) as campaign:
        for name in "AB":
            add_team(campaign, name)
            recovery.save_copy(campaign, copy_path)
        backup = campaign.backups.create_backup(BackupTrigger.MANUAL)
        add_team(campaign, "C")
    recovery.restore_backup(path, backup)
    with Campaign.open_file(path, back_up=False) as campaign:
        add_team(campaign, "D")
    path.unlink()
    recovery.restore_backup_as(path, recovery.find_latest_valid_backup(path))
    for checked_path, expected in ((path, ["A", "B", "D"]), (copy_path, ["A", "B"])):
        with Campaign.open_file(checked_path) as campaign:
            assert list_team_names(campaign) == expected
    # On Windows, filelock deletes a lock file after it releases the lock.
    assert {refused.suffix for refused in windows.refused_paths} == {".lock"}


def test_hard_link_is_locked_until_close(windows, campaign, tmp_path):
    (link := tmp_path / "link.rally").hardlink_to(campaign.file.path)
    with pytest.raises(StorageError, match="open in another copy of Rally Marshal"):
        Campaign.open_file(link)
    add_team(campaign, "A")
    campaign.close()
    with Campaign.open_file(link) as reopened:
        assert list_team_names(reopened) == ["A"]


def test_corrupt_journal_is_deleted_once_no_program_has_it_open(windows, tmp_path):
    journal = Journal(tmp_path / "a.journal")
    journal.path.write_bytes(b"corrupt" * 100)
    with journal.path.open("rb"):
        journal.delete_before(1)
        assert (journal.get_head(), journal.path.exists()) == (None, True)
    assert (journal.get_head(), journal.path.exists()) == (None, False)


@pytest.mark.parametrize(
    "operation", [Campaign.open_file, Campaign.open_snapshot, ImportSource.from_file, write_output]
)
def test_locked_file_is_reported_as_open_elsewhere(windows, campaign, operation):
    campaign.close()
    windows.locked_paths.add(campaign.file.path)
    with pytest.raises(StorageError) as error:
        operation(campaign.file.path)
    assert str(error.value) == f"test.rally {OPEN_ELSEWHERE}"


@pytest.mark.parametrize("is_locked", [False, True])
def test_open_copy_is_not_replaced(windows, campaign, tmp_path, is_locked):
    path = recovery.save_copy(campaign, tmp_path / "copy.rally")
    add_team(campaign, "A")
    with path.open("rb"):
        windows.locked_paths = {path} if is_locked else set()
        with pytest.raises(StorageError) as error:
            recovery.save_copy(campaign, path)
    assert str(error.value) == f"copy.rally {OPEN_ELSEWHERE}"
    assert list(tmp_path.glob("*.part")) == []


def test_export_is_retried_while_its_target_is_open(windows, tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(b"old")
    with path.open("rb") as reader:
        with pytest.raises(StorageError, match=OPEN_ELSEWHERE):
            write_output(path)
        assert path.read_bytes() == b"old"
        windows_files.time.sleep = lambda seconds: reader.close()
        write_output(path)
    assert path.read_bytes() == b"new"


def test_denied_access_is_not_reported_as_open_elsewhere(windows, tmp_path):
    (path := tmp_path / "a.csv").touch()
    windows.denied_paths.add(path)
    with pytest.raises(StorageError, match="can't be written: Access is denied"):
        write_output(path)


@pytest.mark.parametrize("name", ["Con.rally", "aux", "NUL.x.pdf", "com1.csv", "a:b.rally", "a."])
def test_reserved_name_is_refused(windows, campaign, tmp_path, name):
    for operation in (
        Campaign.create_file,
        write_output,
        lambda p: recovery.save_copy(campaign, p),
    ):
        with pytest.raises(StorageError, match="isn't a valid name on Windows"):
            operation(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Con", "Con_"),
        ("aux. 2037", "aux_. 2037"),
        ("LPT¹", "LPT¹_"),
        ("Nul ...", "Nul_"),
        ("Con league", "Con league"),
        ("A/B: C?\x01", "A-B- C--"),
        ("...", "Campaign"),
    ],
)
def test_file_stem_is_valid_on_windows(name, expected):
    assert windows_files.create_file_stem(name, "Campaign") == expected
