"""What game plugins register with the campaign. Importing this module loads no game and no SQL."""

from rallymarshal.core.registry import Registry
lazy from rallymarshal.campaign.game_adapter import GameAdapter

ADAPTERS: Registry[GameAdapter] = Registry()
"""By game id. The first is the main game."""
PACK_NAMES: set[str] = set()
"""The `GamePlugin.pack_name` of each game that has one."""
NESTED_ADAPTERS: Registry[GameAdapter] = Registry()
"""By game id: the games whose events belong to other events. ADAPTERS omits them."""


def get_adapter(game: str) -> GameAdapter:
    """Return the adapter for the game id, importing the game on first use."""
    return NESTED_ADAPTERS[game] if game in NESTED_ADAPTERS else ADAPTERS[game]


def get_main_game_id() -> str:
    return next(iter(ADAPTERS))
