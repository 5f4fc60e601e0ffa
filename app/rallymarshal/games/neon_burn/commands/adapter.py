"""The `GameAdapter` for Neon Burn."""

from rallymarshal.campaign.events import eligibility
from rallymarshal.campaign.game_adapter import GameAdapter
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.core.dice import RandomSource, choose_random
from rallymarshal.core.ids import EventId
from rallymarshal.core.ledger import Account
from rallymarshal.games.neon_burn.commands import races
from rallymarshal.games.neon_burn.rules.game import NEON_BURN
from rallymarshal.games.neon_burn.rules.setup import RESOURCES, Kit, RaceType, Setup, TrafficOptions
from rallymarshal.games.neon_burn.rules.tables import Rules
from rallymarshal.games.neon_burn.rules.tracks import generate_random_track
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Entrant, Event


class NeonBurnAdapter(GameAdapter):
    game = NEON_BURN

    def build_setup(self, db: Database, event: Event, number: int) -> Setup:
        terms = races.load_race_terms(event)
        track = terms.track
        return Setup(
            kind=terms.kind,
            segment=track.segments[(number - 1) % len(track.segments)],
            segment_count=track.length,
            kits=terms.kits,
            field=terms.field,
            laps=track.laps,
            environment=track.environment,
            street=terms.street,
            field_pays=terms.field_pays,
        )

    def adjust_total(self, db: Database, account: Account, amount: int, reason: str) -> None:
        """Record a resource change as an action of the open Segment, if there is one.

        Otherwise that Segment would resolve rams and ties with the old balance.
        """
        stage_state = get_latest_stage_state(db, db.get_row(Entrant, account.id).event_id)
        resource = account.detail if account.kind == "stat" else account.kind.capitalize()
        if (
            stage_state is None
            or stage_state.closed
            or not (account.kind == "stat" or resource in RESOURCES)
        ):
            super().adjust_total(db, account, amount, reason)
            return
        races.adjust_resource(
            db,
            stage_id=stage_state.stage.id,
            racer=account.id,
            resource=resource,
            amount=amount,
            reason=reason,
        )

    def start_auto_event(self, db: Database, event_key: str, rng: RandomSource) -> EventId:
        """Start a race of a random type on a random track. Combat racers get one weapon each."""
        rules = get_active_rules(db, Rules)
        race_type = choose_random(list(RaceType), rng)
        weapons = tuple(rules.weapons.values()) if race_type is RaceType.COMBAT else ()
        kits = [Kit(weapons=(weapon,)) for weapon in weapons] or [Kit()]
        entries = eligibility.build_team_entries(db, min_count=2, max_count=races.MAX_RACERS)
        return races.start_race(
            db,
            track=generate_random_track(rules.random_track, rng),
            starters=[(entry, choose_random(kits, rng)) for entry in entries],
            kind=race_type,
            street=TrafficOptions(pool=True, varies=True),
        )


ADAPTER = NeonBurnAdapter()
