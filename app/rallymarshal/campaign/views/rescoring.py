"""Previews the effect of a house rule on the totals of events in play."""

from collections.abc import Callable

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.snapshots import refresh_stage_inputs
from rallymarshal.campaign.stages.state import get_event_game, get_standings
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, EventState


def list_rescored_totals(db: Database, command: Callable[[Database], object]) -> list[str]:
    """Run command, and describe each published total that it changes. Use it in a preview."""
    previous_totals = {
        event: {row.entrant: row.total for row in get_standings(db, event.id, published=True)}
        for event in db.find_rows(Event.Filter(state=EventState.OPEN))
        if get_event_game(db, event.id).has_live_rules
    }
    command(db)
    refresh_stage_inputs(db)
    return [
        f"{entrants.get_entrant_infos(db, event.id)[row.entrant].name}: "
        f"{totals[row.entrant]} → {row.total}"
        for event, totals in previous_totals.items()
        for row in get_standings(db, event.id, published=True)
        if row.total != totals[row.entrant]
    ]
