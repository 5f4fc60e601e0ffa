"""The rule-table directories of games whose tables are not in the resources package."""

from pathlib import Path

TABLE_DIRECTORIES: dict[str, Path] = {}
"""By game id. `register_game` fills it from `GamePlugin.tables_directory`."""
