"""Which cars of a rally stage can join one of its tracked fights."""

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import get_stage_state
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.death_rally.commands import fights
from rallymarshal.games.death_rally.commands.tracked_fights import queries
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.storage.database import Database


def list_joinable_cars(db: Database, live: queries.LiveFight) -> list[EntrantInfo]:
    """Return the running cars whose results in the fight can reach the stage, in start order.

    A duel has none, and neither has an encounter without a fight card.
    """
    if (link := live.terms.link) is None:
        return []
    stage_state = get_stage_state(db, link.stage_id)
    result: StageResult = stage_state.result
    fight_ids = [card.fight.id for card in result.fights]
    if stage_state.closed or link.fight_id not in fight_ids:
        return []
    excluded = {info.id for info in live.cars.values()} | result.unfinished.keys()
    own_index = fight_ids.index(link.fight_id)
    for index, card in enumerate(result.fights):
        # A finished later fight depends on the damage that its cars started it with.
        if index == own_index or (index > own_index and card.done):
            excluded.update(card.fight.cars)
        excluded.update(car for car, outcome in card.outcomes.items() if outcome.wrecked)
    for tracked in fights.get_tracked_results(db, link.stage_id).values():
        if not tracked.is_finished or tracked.event_id > live.turn_state.event.id:
            other_cars = queries.get_live_fight(db, tracked.event_id).cars
            excluded.update(info.id for info in other_cars.values())
    infos = entrants.get_entrant_infos(db, stage_state.event.id)
    return [infos[car] for car in result.projected if car not in excluded]


def require_joinable_car(db: Database, live: queries.LiveFight, entrant_id: int) -> None:
    if all(info.id != entrant_id for info in list_joinable_cars(db, live)):
        raise ValidationError(
            "That car can't join: it has been in this fight, is not running, or is in another. "
            "To fight it separately, add a fight with Edit plan on the stage."
        )
