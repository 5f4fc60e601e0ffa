"""What a change to a rally stage does to its tracked fights."""

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.stages.state import get_stage_state
from rallymarshal.core.ids import StageId
from rallymarshal.games.death_rally.commands import fights
from rallymarshal.games.death_rally.commands.tracked_fights import play, queries, results
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.fight_game import FightLink
from rallymarshal.storage.database import Database


def stop_superseded_fights(db: Database, stage_id: StageId) -> None:
    """Stop each open fight whose result was entered directly, and abandon any no longer planned."""
    for fight_id in fights.get_tracked_results(db, stage_id):
        tracked = fights.get_tracked_results(db, stage_id).get(fight_id)
        if tracked is None or tracked.is_finished:
            continue
        stage_state = get_stage_state(db, stage_id)
        if results.is_unplanned(db, FightLink(stage_id, fight_id)):
            play.abandon_fight(db, event_id=tracked.event_id)
        elif answer_keys.get_done_key(fight_id) in stage_state.answers or any(
            encounter.ending and fight_id == answer_keys.get_solo_fight_id(car)
            for car, encounter in stage_state.result.encounters.items()
            if encounter.fight is None
        ):
            play.stop_fight(db, event_id=tracked.event_id)


def stop_open_fights(db: Database, stage_id: StageId) -> None:
    for tracked in fights.get_tracked_results(db, stage_id).values():
        if not queries.get_live_fight(db, tracked.event_id).is_over:
            play.stop_fight(db, event_id=tracked.event_id)


def delete_stage_fights(db: Database, stage_id: StageId) -> None:
    for tracked in fights.get_tracked_results(db, stage_id).values():
        lifecycle.delete_nested_event(db, tracked.event_id)
