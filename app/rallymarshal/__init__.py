"""Rally Marshal without its window: rules, storage, commands and the command line."""

from rallymarshal.games.registry import register_builtin_games

__version__ = "1.0.0"

register_builtin_games()
