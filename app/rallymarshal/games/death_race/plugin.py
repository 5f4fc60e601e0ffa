"""The Death Race plugin."""

from rallymarshal.core.account_kinds import AccountKind
from rallymarshal.games.plugin import GamePlugin
lazy from rallymarshal.games.death_race.commands.adapter import ADAPTER
lazy from rallymarshal.games.death_race.exporters.layout import LAYOUT

PLUGIN = GamePlugin(
    id="death-race",
    load_adapter=lambda: ADAPTER,
    load_export_layout=lambda: LAYOUT,
    load_account_kinds=lambda: [AccountKind("score")],
)
