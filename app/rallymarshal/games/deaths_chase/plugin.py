"""The Death's Chase plugin."""

from rallymarshal.games.plugin import GamePlugin
lazy from rallymarshal.games.deaths_chase.commands.adapter import ADAPTER
lazy from rallymarshal.games.deaths_chase.exporters.layout import LAYOUT

PLUGIN = GamePlugin(
    id="deaths-chase", load_adapter=lambda: ADAPTER, load_export_layout=lambda: LAYOUT
)
