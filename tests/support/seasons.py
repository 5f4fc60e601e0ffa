"""Stores settled events with given finishing orders, without playing them."""

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.storage.rows import Entrant, EventState, Team


def store_results(db, *, orders, game="death-race"):
    """Each of orders lists names from first place down. A name that no team has is a one-off."""
    team_ids = {team.name: team.id for team in db.find_rows(Team)}
    for order in orders:
        entries = [EventEntry(name, team_ids.get(name)) for name in order.split()]
        event, entrant_ids = lifecycle.create_event(db, game=game, name="Sprint", entries=entries)
        for position, entrant_id in enumerate(entrant_ids, 1):
            db.update_row(db.get_row(Entrant, entrant_id), position=position)
        db.update_row(event, state=EventState.SETTLED)
