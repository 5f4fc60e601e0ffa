"""The games whose events belong to other events. Importing this module loads no game and no SQL."""

NESTED_GAME_IDS: set[str] = set()
"""The ids of the games whose `Game.is_nested` is true. `register_game` adds them."""
