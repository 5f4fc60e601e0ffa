"""Saving a copy, restoring a backup, and recovering from a corrupt or missing file."""

from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.backup.scheduler import describe_campaign, wait_for_backups
from rallymarshal.campaign.service import CAMPAIGN_SUFFIX, Campaign
from rallymarshal.core.errors import CorruptFileError, StorageError, ValidationError
from rallymarshal.storage import backups, copies, windows_files
from rallymarshal.storage.backups import Backup, BackupTrigger
from rallymarshal.storage.error_mapping import create_sharing_error, translate_errors


def find_unused_path(directory: Path, stem: str, tag: str) -> Path:
    names = (f"{stem} ({tag}{f' {n}' if n > 1 else ''}){CAMPAIGN_SUFFIX}" for n in count(1))
    return next(directory / name for name in names if not (directory / name).exists())


def save_copy(campaign: Campaign, path: Path) -> Path:
    """Write a copy, and return its path.

    It replaces only an ancestor of campaign, after backing that up. If path holds play that
    campaign lacks, that file stays, and the copy gets a new name beside it.
    """
    windows_files.require_valid_name(path)
    with translate_errors(path):
        path, own_path = path.resolve(), campaign.file.path
        replace = path.exists()
        if path == own_path or (replace and own_path.exists() and path.samefile(own_path)):
            raise ValidationError(f"{path.name} is the campaign's own file. Choose another name.")
        if replace and not _is_ancestor(path, campaign):
            path, replace = find_unused_path(path.parent, path.stem, "other"), False
        if replace:
            with Campaign.open_file(path, back_up=False, accept_conflict=True) as ancestor:
                ancestor.backups.create_backup(BackupTrigger.RESTORE)
    _write_file(campaign, path, replace=replace)
    return path


def _is_ancestor(path: Path, campaign: Campaign) -> bool:
    """Return whether campaign descends from path. Raise ValidationError if that is no copy."""
    if windows_files.is_open_elsewhere(path):
        raise create_sharing_error(path)
    with suppress(StorageError), Campaign.open_snapshot(path) as copy:
        if copy.info.uid == campaign.info.uid:
            return campaign.file.contains_commit(copy.file.get_head())
    raise ValidationError(
        f"{path.name} isn't a copy of this campaign, so it can't be replaced. Choose another name."
    )


def _write_file(campaign: Campaign, path: Path, *, replace: bool = False) -> None:
    """Write campaign to path. A file that was there before must not count as a conflict."""
    copies.write_campaign_file(campaign.file, path, replace=replace)
    if backups.BackupStore(path.resolve(), campaign.info.uid).journal.get_head():
        Campaign.open_file(path, back_up=False, accept_conflict=True).close()


def copy_file(original_path: Path, path: Path) -> None:
    """Copy the campaign at original_path, which may be read-only, to path."""
    with Campaign.open_snapshot(original_path) as campaign:
        _write_file(campaign, path)


def is_readable(campaign: Campaign) -> bool:
    """Return whether every commit can still be copied from the campaign's open connection."""
    file = campaign.file
    try:
        with file.lock, translate_errors(file.path):
            return copies.verify_copy(file.db.connection, file.path) == file.stamp
    except StorageError:
        return False


def restore_backup(path: Path, backup: Backup) -> None:
    """Overwrite the closed campaign at path with backup, once its current state is backed up."""
    with _open_backup(backup) as snapshot, Campaign.open_file(path, back_up=False) as current:
        if snapshot.info.uid != current.info.uid:
            raise ValidationError(f"That is a backup of another campaign than {path.name}.")
        current.backups.create_backup(BackupTrigger.RESTORE)
        current.backups.automatic = False
        current.file.replace_contents(snapshot.file)


def restore_backup_as(path: Path, backup: Backup) -> None:
    """Create a new campaign file at path from backup."""
    with _open_backup(backup) as snapshot:
        _write_file(snapshot, path)


def find_latest_valid_backup(path: Path) -> Backup | None:
    """Return the newest backup of path that passes the audit, or else the newest readable one.

    path may be corrupt or missing. Each backup is verified on every call.
    """
    readable = None
    wait_for_backups()
    for newest in backups.find_backups_for_file(path)[:1]:
        _recover_journal(backups.BackupStore(Path(newest.original_path), newest.path.parent.name))
    for backup in backups.find_backups_for_file(path):
        with suppress(StorageError), _open_backup(backup) as snapshot:
            if not audit_campaign(snapshot.db):
                return backup
            readable = readable or backup
    return readable


def _recover_journal(backup_store: backups.BackupStore) -> None:
    """Turn the journal into a backup, unless an intact backup already holds its last commit."""
    if (head := backup_store.journal.get_head()) is None:
        return
    if backup := backup_store.find_current_backup(head.stamp):
        with suppress(StorageError), _open_backup(backup):
            return
    with suppress(StorageError):
        backup_store.recover_latest(BackupTrigger.FILE_MISSING, describe_campaign)


def format_backup_time(backup: Backup) -> str:
    created_at = backup.created_at.astimezone()
    return f"{created_at:%a} {created_at.day} {created_at:%b %Y, %H:%M}"


def format_recovery_hint(path: Path) -> str:
    backup = find_latest_valid_backup(path)
    if backup is None:
        return "This computer has no good backup of it." if path.exists() else ""
    return (
        f"Its latest good backup is of {format_backup_time(backup)} "
        f"({backup.progress}):\n{backup.path}\nCopy that, or open {path.name} in the window."
    )


def _open_backup(backup: Backup) -> Campaign:
    try:
        with ExitStack() as on_failure:
            snapshot = on_failure.enter_context(Campaign.open_snapshot(backup.path))
            copies.verify_copy(snapshot.db.connection, backup.path)
            on_failure.pop_all()
    except CorruptFileError as error:
        raise StorageError(
            f"The backup of {format_backup_time(backup)} is damaged. Choose another."
        ) from error
    return snapshot
