"""Reads a campaign file with sqlite3 alone, and builds subprocess environments."""

import os
import sqlite3
import sys
from contextlib import closing


def dump_tables(campaign):
    """Return the committed rows by table, without the undo history, commit log and digest."""
    with closing(sqlite3.connect(campaign.file.path)) as connection:
        tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        return {
            name: connection.execute(f'SELECT * FROM "{name}"').fetchall()
            for (name,) in tables.fetchall()
            if name not in ("undo_step", "commit_log", "content_digest")
            and not name.startswith("sqlite_")
        }


def build_subprocess_environment():
    """Return os.environ with this process's sys.path as PYTHONPATH."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
