"""The registered UI plugins. Importing this module loads neither Qt nor any plugin."""

from rallymarshal.core.registry import Registry
lazy from rallymarshal_ui.framework.game_plugin import GameUiPlugin, RosterSpec

UI_PLUGINS: Registry[GameUiPlugin] = Registry()
"""By game id. Register a plugin before the main window is created."""
NESTED_UI_PLUGINS: Registry[GameUiPlugin] = Registry()
"""By game id: the games whose events belong to other events. No menu or list offers them."""


def get_ui_plugin(game: str) -> GameUiPlugin:
    return NESTED_UI_PLUGINS[game] if game in NESTED_UI_PLUGINS else UI_PLUGINS[game]


def get_roster_spec() -> RosterSpec:
    """Return the first registered `roster`. All games share one set of teams."""
    return next(plugin.roster for plugin in UI_PLUGINS.values() if plugin.roster)
