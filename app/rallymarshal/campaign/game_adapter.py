"""The interface between a game and the campaign: stage setup, hooks and settlement."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from msgspec import Struct

from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.dice import RandomSource
from rallymarshal.core.game import AnyGame
from rallymarshal.core.ids import CharacterId, EntrantId, EventId, StageId, TeamId, VehicleId
from rallymarshal.core.ledger import Account, Balances
from rallymarshal.core.name_generator import find_unused_name
from rallymarshal.core.rule_tables import Rulebook
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import unpack_value
from rallymarshal.storage.rows import Event, RefereeAction, Stage, Team


class PendingItem(Struct, frozen=True):
    """A deferred effect or obligation. It is never published."""

    kind: str
    text: str
    team_id: TeamId | None = None
    character_id: CharacterId | None = None
    vehicle_id: VehicleId | None = None
    entrant_id: EntrantId | None = None
    account: Account | None = None


class GameAdapter(ABC):
    game: AnyGame

    def get_extra_rulebooks(self) -> Mapping[str, type[Rulebook]]:
        """Return the further rulebooks that house rules can edit, by title."""
        return {}

    def build_setup(self, db: Database, event: Event, number: int) -> object:
        """Return the setup to store with stage number. The default is event.terms."""
        return unpack_value(event.terms, self.game.setup_type)

    def on_stage_closed(self, db: Database, event: Event, result: Any) -> None:
        """Update the roster from the result of a stage that has just closed."""

    def refresh_locked_stage(self, db: Database, stage: Stage) -> None:
        """Update the input of an open stage that roster changes no longer refresh."""

    def on_stage_corrected(self, db: Database, original: Stage) -> None:
        """Update what on_stage_closed stored. original is the row before the correction."""

    def on_event_corrected(self, db: Database, event_id: EventId) -> None:
        """Update what depends on the whole event after a correction, or raise ValidationError."""

    def on_stage_discarding(self, db: Database, stage: Stage) -> None:
        """Delete what belongs to stage, such as nested events, before the stage is deleted."""

    def prepare_auto_play(self, db: Database, stage: Stage) -> None:
        """Finish what the open stage's questions can't, before it is played automatically."""

    def play_out_fights(self, db: Database, stage: Stage) -> None:
        """Play the open stage through its fights in full, in a game that has a quicker default."""

    def can_close_early(self, result: Any) -> bool:
        """Return whether end_event calls close_stage_early instead of discarding the stage."""
        return False

    def close_stage_early(self, db: Database, stage_id: StageId) -> None:
        """Close the open stage with its current answers."""

    def on_answers_submitted(
        self, db: Database, stage_id: StageId, answered_keys: Collection[str]
    ) -> None:
        """Submit the answers of referee-run teams that follow from answered_keys."""

    def run_between_stages(self, db: Database, event: Event, *, interactive: bool = False) -> None:
        """Run automatic maintenance before a stage; if interactive, for referee-run teams only."""

    def settle_event(self, db: Database, event: Event) -> None:
        """Post the game's own payouts for event."""

    def on_action_deleted(self, db: Database, action: RefereeAction) -> None:
        """Revert the effects that action had outside its stage, or raise ValidationError."""

    def correct_settlement(self, db: Database, event: Event, deltas: Balances) -> None:
        """Post adjustments to a settlement after a correction changed balances by deltas."""

    def adjust_total(self, db: Database, account: Account, amount: int, reason: str) -> None:
        """Post the referee's adjustment of amount to an entrant's time or score."""
        teams.adjust_account(db, account=account, amount=amount, reason=reason)

    def build_public_schedule(self, db: Database, event: Event) -> object:
        """Return event data for the public view, beyond the stage result.

        It must hold no secret.
        """
        return None

    def list_pending_items(self, db: Database) -> Sequence[PendingItem]:
        return ()

    def list_auto_events(self) -> Sequence[str]:
        """Return the event keys that `simulate --event` accepts for this game."""
        return [self.game.id]

    def get_vehicle_kind(self, db: Database, event_key: str) -> VehicleKind:
        """Return the vehicle kind of a team that is generated for event_key."""
        return VehicleKind.CAR

    def add_auto_team(self, db: Database, vehicle_kind: VehicleKind) -> None:
        """Create a referee-run team for a simulation. Only the main game's adapter is called."""
        name = find_unused_name("teams", {team.name for team in db.find_rows(Team)})
        teams.create_team(db, name=name, style="balanced")

    @abstractmethod
    def start_auto_event(self, db: Database, event_key: str, rng: RandomSource) -> EventId:
        """Start the event with event_key for all active teams, and return its id."""
