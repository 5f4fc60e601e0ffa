"""The Qt user interface."""

from rallymarshal_ui.games.registry import register_builtin_games

register_builtin_games()
