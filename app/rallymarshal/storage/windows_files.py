"""Windows' rules for files: reserved names, and sharing violations while a file is open."""

import ntpath
import re
import sys
import time
from pathlib import Path

from rallymarshal.core.errors import StorageError

if sys.platform == "win32":
    import _winapi

_MAX_STEM_LENGTH = 60
_RETRY_DELAYS_SECONDS = (0.02, 0.08, 0.4)

_DELETE_ACCESS = 0x10000
_SHARE_READ_WRITE = 0x3  # SQLite's share mode, so that our own connection is no conflict.
_SHARING_ERRORS = (32, 33)  # ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION.


def create_file_stem(name: str, fallback: str) -> str:
    """Return name as a file stem that is valid on every platform: `Con` becomes `Con_`."""
    stem = re.sub(r'[<>:"/\\|?*\x00-\x1f]', "-", name)[:_MAX_STEM_LENGTH].strip(". ") or fallback
    device_name, dot, remainder = stem.partition(".")
    return f"{device_name}_{dot}{remainder}" if ntpath.isreserved(stem) else stem


def require_valid_name(path: Path) -> None:
    """On Windows, raise StorageError if path has a device name or a reserved character."""
    if sys.platform == "win32" and ntpath.isreserved(path):
        raise StorageError(
            f"{path} isn't a valid name on Windows, which reserves Con, Prn, Aux, Nul, Com1 to "
            'Com9, Lpt1 to Lpt9, a final dot or space, and <>:"|?*. Choose another name.'
        )


def is_open_elsewhere(path: Path | str, *, for_deletion: bool = False) -> bool:
    """Return whether another handle prevents writing to path, or deleting it if for_deletion."""
    if sys.platform == "win32":
        access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE | _DELETE_ACCESS * for_deletion
        try:
            handle = _winapi.CreateFile(
                str(path), access, _SHARE_READ_WRITE, 0, _winapi.OPEN_EXISTING, 0, 0
            )
        except OSError as error:
            return error.winerror in _SHARING_ERRORS
        _winapi.CloseHandle(handle)
    return False


def is_sharing_violation(error: OSError) -> bool:
    """Return whether an open handle caused error.

    open() and os.replace() report that as denied access, so the file is probed.
    """
    path = error.filename2 or error.filename
    return getattr(error, "winerror", None) in _SHARING_ERRORS or (
        isinstance(error, PermissionError)
        and path is not None
        and is_open_elsewhere(path, for_deletion=True)
    )


def replace_file(source: Path, target: Path) -> None:
    """Rename source to target. Retry a sharing violation, as virus scanners open new files."""
    for delay in (*_RETRY_DELAYS_SECONDS, None):
        try:
            source.replace(target)
            return
        except OSError as error:
            if delay is None or not is_sharing_violation(error):
                raise
            time.sleep(delay)
