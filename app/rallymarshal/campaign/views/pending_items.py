"""The pending items of all games."""

from rallymarshal.campaign.extensions import ADAPTERS, get_adapter, get_main_game_id
from rallymarshal.campaign.game_adapter import PendingItem
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event


def list_pending_items(db: Database) -> list[PendingItem]:
    """Return the items of the main game and of each game that has an event.

    Other games are not imported. The main game can have items before its first event.
    """
    games = [
        game
        for game in ADAPTERS
        if game == get_main_game_id() or db.find_last_row(Event.Filter(game=game))
    ]
    return [item for game in games for item in get_adapter(game).list_pending_items(db)]
