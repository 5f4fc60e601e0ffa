"""Writes user-chosen output files atomically, and never overwrites a campaign."""

import os
from pathlib import Path

from rallymarshal.core.errors import ValidationError
from rallymarshal.storage import copies, windows_files
from rallymarshal.storage.error_mapping import map_os_error


def validate_output_path(path: Path, campaign_path: Path | None = None) -> Path:
    """Return path with symbolic links resolved.

    Raise ValidationError if its directory is missing, or if it is campaign_path, any SQLite
    database or not a regular file. Raise StorageError if it is not writable.
    """
    windows_files.require_valid_name(path)
    try:
        target = Path(os.path.realpath(path))
        if not target.parent.is_dir():
            raise ValidationError(f"{path} can't be written: there is no folder {target.parent}.")
        if not target.exists():
            return target
        if campaign_path and campaign_path.exists() and target.samefile(campaign_path):
            raise ValidationError(f"{path.name} is the campaign's own file. Choose another name.")
        if not target.is_file():
            raise ValidationError(f"{path} isn't a file. Choose another name.")
        with target.open("r+b") as file:
            if file.read(16) == b"SQLite format 3\0":
                raise ValidationError(
                    f"{path.name} contains a campaign or a database. Choose another name."
                )
    except OSError as error:
        raise map_os_error(path, error, "written") from error
    return target


def write_atomically(content: bytes, target: Path) -> None:
    """Replace target with content. On StorageError, target is unchanged."""
    try:
        with copies.reserve_temp_path(target.parent) as temporary_path:
            with temporary_path.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            windows_files.replace_file(temporary_path, target)
    except OSError as error:
        raise map_os_error(target, error, "written") from error
