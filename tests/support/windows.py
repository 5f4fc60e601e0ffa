"""Simulates Windows' file sharing on Linux, where /proc lists this process's open files."""

import errno
import io
import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from rallymarshal.storage import windows_files

ACCESS_DENIED, SHARING_VIOLATION = 5, 32
_DELETE_ACCESS = 0x10000


def create_windows_error(winerror, path, target=None):
    error = PermissionError(errno.EACCES, "Access is denied", str(path), None, target)
    error.winerror = winerror
    return error


class WindowsSimulator:
    """No open file can be renamed, replaced or deleted. One in locked_paths can't be opened."""

    def __init__(self, monkeypatch):
        self.locked_paths = set()
        self.denied_paths = set()
        """Paths whose permissions deny access, which is not a sharing violation."""
        self.refused_paths = []
        """The path of each refused rename or deletion."""
        replace, unlink, open_file, connect = os.replace, os.unlink, io.open, sqlite3.connect

        def replace_unless_open(source, target):
            for path, winerror in ((source, SHARING_VIOLATION), (target, ACCESS_DENIED)):
                if self.is_open(path):
                    self.refused_paths.append(Path(path))
                    raise create_windows_error(winerror, source, str(target))
            replace(source, target)

        def unlink_unless_open(path, **options):
            if self.is_open(path):
                self.refused_paths.append(Path(path))
                raise create_windows_error(SHARING_VIOLATION, path)
            unlink(path, **options)

        def open_unless_locked(path, *arguments, **options):
            if not isinstance(path, int) and Path(path) in self.locked_paths | self.denied_paths:
                raise create_windows_error(None, path)  # The C runtime drops the Windows code.
            return open_file(path, *arguments, **options)

        def connect_unless_locked(path, *arguments, **options):
            # Connecting to a directory raises the same SQLITE_CANTOPEN.
            is_locked = Path(path) in self.locked_paths
            return connect(Path(path).parent if is_locked else path, *arguments, **options)

        monkeypatch.setattr(os, "replace", replace_unless_open)
        monkeypatch.setattr(os, "unlink", unlink_unless_open)
        monkeypatch.setattr(io, "open", open_unless_locked)
        for module in (sqlite3, sqlite3.dbapi2):
            monkeypatch.setattr(module, "connect", connect_unless_locked)
        winapi = SimpleNamespace(
            GENERIC_READ=0x80000000,
            GENERIC_WRITE=0x40000000,
            OPEN_EXISTING=3,
            CreateFile=self._create_file,
            CloseHandle=lambda handle: None,
        )
        monkeypatch.setattr(windows_files, "_winapi", winapi, raising=False)
        monkeypatch.setattr(windows_files, "sys", SimpleNamespace(platform="win32"))
        monkeypatch.setattr(windows_files, "time", SimpleNamespace(sleep=lambda seconds: None))

    def is_open(self, path):
        for link in Path("/proc/self/fd").iterdir():
            with suppress(OSError):
                if link.readlink() == Path(path):
                    return True
        return Path(path) in self.locked_paths

    def _create_file(self, name, access, *_):
        if Path(name) in self.denied_paths:
            raise create_windows_error(ACCESS_DENIED, name)
        if Path(name) in self.locked_paths or (access & _DELETE_ACCESS and self.is_open(name)):
            raise create_windows_error(SHARING_VIOLATION, name)
        return 1
