"""The Neon Burn plugin."""

from rallymarshal.core.account_kinds import AccountKind
from rallymarshal.games.plugin import GamePlugin
lazy from rallymarshal.games.neon_burn.commands.adapter import ADAPTER
lazy from rallymarshal.games.neon_burn.exporters.layout import LAYOUT

_ACCOUNT_NAMES = "fuel", "integrity", "focus", "position", "stat", "tricks used"

PLUGIN = GamePlugin(
    id="neon-burn",
    load_adapter=lambda: ADAPTER,
    pack_name="The Field",
    load_export_layout=lambda: LAYOUT,
    load_account_kinds=lambda: [AccountKind(name) for name in _ACCOUNT_NAMES],
)
