"""The `GameAdapter` for Death Race."""

from msgspec.structs import replace

from rallymarshal.campaign.events import eligibility
from rallymarshal.campaign.game_adapter import GameAdapter, PendingItem
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.state import list_open_stage_states
from rallymarshal.core.dice import RandomSource
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.games.death_race.commands import races
from rallymarshal.games.death_race.rules.game import DEATH_RACE
from rallymarshal.games.death_race.rules.result import RaceResult
from rallymarshal.games.death_race.rules.setup import Setup, Starter, Terms
from rallymarshal.games.death_race.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import unpack_value
from rallymarshal.storage.rows import Event


class DeathRaceAdapter(GameAdapter):
    game = DEATH_RACE

    def build_setup(self, db: Database, event: Event, number: int) -> Setup:
        terms, rules = unpack_value(event.terms, Terms), get_active_rules(db, Rules)
        if terms.quiet_roads is not None:
            rules = replace(rules, switches=replace(rules.switches, quiet_roads=terms.quiet_roads))
        return Setup(terms, rules)

    def can_close_early(self, result: RaceResult) -> bool:
        """Return whether the race, which is a single stage, has a score, a move or an ending."""
        return bool(result.scores or result.end_reason) or any(
            piece.section > 1 for piece in result.pieces.values()
        )

    def close_stage_early(self, db: Database, stage_id: StageId) -> None:
        races.stop_race(db, stage_id=stage_id)

    def list_pending_items(self, db: Database) -> list[PendingItem]:
        return [
            PendingItem(
                "planted",
                f"{planted_event.road_event.name} on section {planted_event.section} "
                f"of {stage_state.event.name}",
            )
            for stage_state in list_open_stage_states(db, self.game.id)
            for planted_event in stage_state.result.planted_events
            if planted_event.section >= stage_state.result.rearmost
        ]

    def start_auto_event(self, db: Database, event_key: str, rng: RandomSource) -> EventId:
        entries = eligibility.build_team_entries(
            db, min_count=races.MIN_RACERS, max_count=races.MAX_RACERS
        )
        return races.start_race(db, starters=[(entry, Starter()) for entry in entries])


ADAPTER = DeathRaceAdapter()
