"""The stored list of seasons, and the points scale that each ended season keeps."""

import msgspec
from msgspec import Struct

from rallymarshal.campaign.rules.season_rules import PointsScale, SeasonRules
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.storage.database import Database, cached_query
from rallymarshal.storage.rows import RefereeAction

_SEASON_ACTIONS = RefereeAction.Filter(event_id=None, kind="season")


class Season(Struct, frozen=True):
    name: str
    after_event: int = 0
    """The season has the events with a higher id, up to the next season."""
    carried_over: tuple[int, ...] = ()
    """The ids of earlier events that it also has, because they were unsettled at its start."""
    previous_scale: PointsScale | None = None
    """The scale of the preceding season. None, as in format 0001, means the active scale."""


@cached_query
def list_seasons(db: Database) -> tuple[Season, ...]:
    later_seasons = (
        msgspec.convert(action.detail, Season) for action in db.find_rows(_SEASON_ACTIONS)
    )
    return (Season("Season 1"), *later_seasons)


def insert_season(db: Database, season: Season) -> None:
    db.insert_row(RefereeAction(kind="season", detail=msgspec.to_builtins(season), public=True))
    pin_ended_scales(db)


def pin_ended_scales(db: Database) -> None:
    """Store the active scale for each ended season that has none. Call before changing it."""
    for action, season in zip(db.find_rows(_SEASON_ACTIONS), list_seasons(db)[1:], strict=True):
        if season.previous_scale is None:
            scale = get_active_rules(db, SeasonRules).scale
            pinned_season = msgspec.structs.replace(season, previous_scale=scale)
            db.update_row(action, detail=msgspec.to_builtins(pinned_season))
