"""Injects storage faults into real files: corruption, permissions and a full disk."""

import ctypes
import os
import sqlite3
import sys
from contextlib import closing, contextmanager
lazy import resource  # Not available on Windows.

import pytest

from rallymarshal.campaign import log
from rallymarshal.games.death_rally.commands import new_teams
from rallymarshal.storage.rows import Team

linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="Uses Linux rlimits and capabilities"
)

_CAPABILITY_VERSION, _OVERRIDE_PERMISSIONS = 0x20080522, 0b110


def add_team(campaign, name):
    campaign.execute_command(
        new_teams.add_quick_team, name=name, cash=1000, cars=[new_teams.QuickCar("Car", 3)]
    )


def list_team_names(campaign):
    return [team.name for team in campaign.db.find_rows(Team)]


def execute_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def overwrite_bytes(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def corrupt_root_page(path, name):
    with closing(sqlite3.connect(path)) as connection:
        query = "SELECT rootpage FROM sqlite_master WHERE name = ?"
        (page,) = connection.execute(query, [name]).fetchone()
    overwrite_bytes(path, (page - 1) * 4096, b"\xab" * 4096)


@contextmanager
def make_read_only(path):
    """Clear the write bits of path, and drop the capabilities that let root ignore them."""
    libc, mode = ctypes.CDLL(None), path.stat().st_mode
    header, capabilities = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, capabilities) == 0
    original_capabilities = capabilities[:]
    capabilities[0] &= ~_OVERRIDE_PERMISSIONS
    path.chmod(mode & ~0o222)
    assert libc.capset(header, capabilities) == 0
    try:
        with pytest.raises(PermissionError):
            os.open(path / "proof" if path.is_dir() else path, os.O_WRONLY | os.O_CREAT)
        yield
    finally:
        capabilities[:] = original_capabilities
        libc.capset(header, capabilities)
        path.chmod(mode)


@contextmanager
def limit_file_size(max_bytes):
    """Make writes beyond max_bytes in any file fail, through RLIMIT_FSIZE."""
    original_limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (max_bytes, original_limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, original_limits)


def simulate_full_disk(campaign):
    """Make SQLite raise SQLITE_FULL on growth, until the returned function is called."""
    execute_statement = campaign.db.connection.exec_driver_sql
    execute_statement("PRAGMA max_page_count = 1")
    return lambda: execute_statement("PRAGMA max_page_count = 1000000")


def write_large_log_entry(db):
    log.write_log_entry(db, "x" * 200_000, label="A long entry")
