"""The contract between a game's package and the shared code."""

# dataclass evaluates deferred annotations, which would resolve the lazy imports at every launch.
from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rallymarshal.campaign.extensions import ADAPTERS, NESTED_ADAPTERS, PACK_NAMES
from rallymarshal.campaign.nested_games import NESTED_GAME_IDS
from rallymarshal.core.account_kinds import GAME_ACCOUNT_KINDS, AccountKind
from rallymarshal.core.registry import Loader
from rallymarshal.core.table_directories import TABLE_DIRECTORIES
from rallymarshal.exporters.extensions import EXPORT_LAYOUTS, GAME_EXPORT_TYPES
from rallymarshal.importers.extensions import GAME_IMPORTERS, TABLE_TARGETS
lazy from rallymarshal.campaign.game_adapter import GameAdapter
lazy from rallymarshal.exporters.export_types import ExportType
lazy from rallymarshal.exporters.layouts import ExportLayout
lazy from rallymarshal.importers.import_kinds import Importer, TableTarget


@dataclass(frozen=True, kw_only=True)
class GamePlugin:
    """Everything that a game contributes. Its modules load when they are first used."""

    id: str
    """Stored with each event. It also names the game's rule tables."""
    load_adapter: Loader[GameAdapter]
    is_nested: bool = False
    """The value of its `Game.is_nested`."""
    pack_name: str = ""
    """The entrant that stands for all anonymous racers. It is no one-off racer of the season."""
    tables_directory: Path | None = None
    """Holds the game's TOML rule tables. If None, they are in the resources' `tables/<id>/`."""
    load_account_kinds: Loader[Sequence[AccountKind]] = tuple
    """The kinds that the game posts to, other than time, cash, prestige and dead."""
    load_export_layout: Loader[ExportLayout[Any]] | None = None
    """If None, each stage is exported as its standings."""
    export_types: Mapping[str, Loader[ExportType]] = field(default_factory=dict)
    """By the value of `export --what`, in display order."""
    importers: Mapping[str, Loader[Importer]] = field(default_factory=dict)
    """By the kind argument of `rally-marshal import`, in display order."""
    table_targets: Mapping[str, Loader[TableTarget]] = field(default_factory=dict)
    """Rule tables that an imported random table can replace, by import option name."""


def register_game(plugin: GamePlugin) -> None:
    """Make plugin's game available to every campaign. Raise ValueError if its id is in use."""
    adapters = NESTED_ADAPTERS if plugin.is_nested else ADAPTERS
    adapters.register_loader(plugin.id, plugin.load_adapter)
    if plugin.is_nested:
        NESTED_GAME_IDS.add(plugin.id)
    if plugin.pack_name:
        PACK_NAMES.add(plugin.pack_name)
    if plugin.tables_directory:
        TABLE_DIRECTORIES[plugin.id] = plugin.tables_directory
    GAME_ACCOUNT_KINDS.register_loader(plugin.id, plugin.load_account_kinds)
    if plugin.load_export_layout:
        EXPORT_LAYOUTS.register_loader(plugin.id, plugin.load_export_layout)
    for key, load_export_type in plugin.export_types.items():
        GAME_EXPORT_TYPES.register_loader(key, load_export_type)
    for key, load_importer in plugin.importers.items():
        GAME_IMPORTERS.register_loader(key, load_importer)
    for key, load_table_target in plugin.table_targets.items():
        TABLE_TARGETS.register_loader(key, load_table_target)
