"""Connects the nested game of a tracked fight to the campaign."""

from collections.abc import Collection, Sequence

from rallymarshal.campaign.game_adapter import GameAdapter
from rallymarshal.campaign.stages.commands import open_stage
from rallymarshal.core.dice import RandomSource
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.games.death_rally.commands.tracked_fights import play, queries, results, rolls
from rallymarshal.games.death_rally.commands.tracked_fights.public_views import build_fight_view
from rallymarshal.games.death_rally.rules.fight_game import CAR_WARS_FIGHT, TurnRecord
from rallymarshal.games.death_rally.rules.fight_view import FightView
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, EventState, Stage


class FightAdapter(GameAdapter):
    game = CAR_WARS_FIGHT

    def on_stage_closed(self, db: Database, event: Event, result: TurnRecord) -> None:
        if result.is_last:
            results.sync_stage_result(db, event.id)
        else:
            open_stage(db, event_id=event.id)

    def on_answers_submitted(
        self, db: Database, stage_id: StageId, answered_keys: Collection[str]
    ) -> None:
        rolls.roll_automatic_dice(db, db.get_row(Stage, stage_id).event_id)

    def on_event_corrected(self, db: Database, event_id: EventId) -> None:
        """A correction can complete the open turn, or change or reopen a finished fight."""
        turn_state = queries.get_live_fight(db, event_id).turn_state
        if turn_state.closed and turn_state.result.is_last:
            db.update_row(turn_state.event, state=EventState.OVER)
        elif turn_state.closed:
            open_stage(db, event_id=event_id)
        results.sync_stage_result(db, event_id)

    def refresh_locked_stage(self, db: Database, stage: Stage) -> None:
        """Abandon the fight if its rally stage has closed without it, or no longer has it."""
        link = queries.get_fight_terms(db, stage.event_id).link
        if link and results.is_unplanned(db, link):
            play.abandon_fight(db, event_id=stage.event_id)

    def can_close_early(self, result: TurnRecord) -> bool:
        return True

    def close_stage_early(self, db: Database, stage_id: StageId) -> None:
        play.stop_fight(db, event_id=db.get_row(Stage, stage_id).event_id)

    def build_public_schedule(self, db: Database, event: Event) -> FightView:
        return build_fight_view(queries.get_live_fight(db, event.id))

    def list_auto_events(self) -> Sequence[str]:
        return ()

    def start_auto_event(self, db: Database, event_key: str, rng: RandomSource) -> EventId:
        raise ValidationError("A fight starts from a rally stage, or as a duel.")


FIGHT_ADAPTER = FightAdapter()
