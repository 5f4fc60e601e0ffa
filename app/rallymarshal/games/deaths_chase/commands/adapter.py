"""The `GameAdapter` for Death's Chase."""

from collections.abc import Sequence

from rallymarshal.campaign.events import eligibility
from rallymarshal.campaign.game_adapter import GameAdapter, PendingItem
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.state import get_latest_result
from rallymarshal.core.dice import RandomSource, choose_random
from rallymarshal.core.ids import EventId
from rallymarshal.games.deaths_chase.commands import chases
from rallymarshal.games.deaths_chase.rules.game import DEATHS_CHASE
from rallymarshal.games.deaths_chase.rules.result import RoundResult
from rallymarshal.games.deaths_chase.rules.setup import MAX_PILOTS, TRAIT_DICE, Pilot
from rallymarshal.games.deaths_chase.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, EventState


class DeathsChaseAdapter(GameAdapter):
    game = DEATHS_CHASE

    def list_pending_items(self, db: Database) -> Sequence[PendingItem]:
        pending_items = []
        for event in db.find_rows(Event.Filter(state=EventState.OPEN, game=self.game.id)):
            result: RoundResult = get_latest_result(db, event.id)
            entrant_infos = entrants.get_entrant_infos(db, event.id)
            pending_items += [
                PendingItem(
                    "modifier", f"{entrant_infos[racer].name}: {note}", entrant_infos[racer].team_id
                )
                for racer in result.order
                for note in result.states[racer].notes
            ]
        return pending_items

    def start_auto_event(self, db: Database, event_key: str, rng: RandomSource) -> EventId:
        bennies = get_active_rules(db, Rules).pilots.bennies
        entries = eligibility.build_team_entries(
            db, min_count=chases.MIN_PILOTS, max_count=MAX_PILOTS
        )
        starters = [(e, Pilot(choose_random(TRAIT_DICE, rng), bennies=bennies)) for e in entries]
        return chases.start_chase(db, starters=starters)


ADAPTER = DeathsChaseAdapter()
