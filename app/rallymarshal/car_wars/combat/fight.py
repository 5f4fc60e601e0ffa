"""A fight in play: the mutable object that every rule works on."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.decisions import Choice, Decider, Decision, ProposalDecider, Topic
from rallymarshal.car_wars.combat.enums import Presence
from rallymarshal.car_wars.combat.events import Event, EventKind, Roll
from rallymarshal.car_wars.combat.setup import CombatantSetup, Conditions, FightSetup, PersonSetup
from rallymarshal.car_wars.combat.state import PHASE_COUNT, Attacker, FightState
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.damage.resolver import Attack
from rallymarshal.car_wars.roller import Roller
from rallymarshal.car_wars.vehicles import Location, WeaponStats
from rallymarshal.core.dice import Dice
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Term
from rallymarshal.core.rule_context import Audience

TURN_START, TURN_END = 0, PHASE_COUNT + 1
D6, TWO_D6 = Dice(1), Dice(2)


class Source(NamedTuple):
    """The cause of damage."""

    label: str
    attacker: Attacker | None = None
    stats: WeaponStats | None = None
    """Set for a weapon, a mine or a grenade, which takes the wheel with a tire."""


class Hit(Struct):
    """Rolled damage. It lands on face, unless item names a wheel, person or part."""

    key: str
    target: Combatant
    attack: Attack
    source: Source
    face: Location = Location.FRONT
    item: str = ""
    volley: str = ""
    """Hits with the same volley make one hazard. Empty makes none."""


class PendingHazard(NamedTuple):
    combatant: Combatant
    difficulty: int
    label: str
    is_last_tire: bool = False
    crash_terms: tuple[Term, ...] | None = None
    """If set, control is lost without a roll, on crash table 1 with these further terms."""


class Fight:
    """Changes state in place. `engine.create_fight` builds one on a copy of a checkpoint."""

    def __init__(
        self,
        rules: CombatRules,
        setup: FightSetup,
        state: FightState,
        roller: Roller,
        private_roller: Roller | None = None,
        decider: Decider | None = None,
    ) -> None:
        self.rules, self.setup, self.state = rules, setup, state
        self.roller, self.private_roller = roller, private_roller or roller
        """private_roller takes the rolls whose prompt or existence would reveal a design."""
        self.decider = decider or ProposalDecider()
        self.people: dict[str, PersonSetup] = {}
        self.combatants: dict[int, Combatant] = {}
        self.events: list[Event] = []
        """Those of the present turn."""
        self.turn = state.turn
        """The turn of events. state.turn is one higher once it has ended."""
        self.step = TURN_START
        """The phase, TURN_START or TURN_END."""
        self.is_turn_open = False
        self.are_moves_finished = False
        self.pending_hits: list[Hit] = []
        self.pending_hazards: list[PendingHazard] = []
        self.key_counts: dict[str, int] = {}
        setups = (*setup.combatants, *state.joined)
        self.people.update((person.name, person) for entry in setups for person in entry.crew)
        for entry in setups:
            self.register_combatant(entry)

    def register_combatant(self, setup: CombatantSetup) -> Combatant:
        self.people.update((person.name, person) for person in setup.crew)
        combatant = self.combatants[setup.id] = Combatant(
            self.rules, setup, self.state, self.people
        )
        return combatant

    @property
    def conditions(self) -> Conditions:
        return self.state.conditions or self.setup.conditions

    def list_present(self) -> list[Combatant]:
        return [c for c in self.combatants.values() if c.state.presence is not Presence.LEFT]

    def get_combatant(self, combatant_id: int) -> Combatant:
        """Raise ValidationError unless the combatant is on the road."""
        if (combatant := self.combatants.get(combatant_id)) is None:
            raise ValidationError(f"There is no combatant {combatant_id}.")
        if not combatant.is_present:
            raise ValidationError(f"{combatant.name} has left the fight.")
        return combatant

    def get_vehicle(self, combatant_id: int) -> Combatant:
        combatant = self.get_combatant(combatant_id)
        if combatant.is_pedestrian:
            raise ValidationError(f"{combatant.name} is on foot.")
        return combatant

    def create_key(self, combatant: Combatant | None, purpose: str) -> str:
        """Return `phase/combatant/purpose`, numbered if that path repeats within the turn."""
        key = f"{self.step}/{combatant.id if combatant else 'road'}/{purpose}"
        count = self.key_counts[key] = self.key_counts.get(key, 0) + 1
        return key if count == 1 else f"{key}#{count}"

    def roll_dice(
        self,
        combatant: Combatant | None,
        purpose: str,
        dice: Dice,
        prompt: str,
        *,
        is_private: bool = False,
    ) -> int:
        """Return the total, at least 0. A constant requests no roll."""
        if not dice.count:
            return max(dice.modifier, 0)
        roller = self.private_roller if is_private else self.roller
        return max(roller.roll_total(self.create_key(combatant, purpose), dice, prompt), 0)

    def choose_index(
        self, combatant: Combatant | None, purpose: str, labels: Sequence[str], prompt: str
    ) -> int:
        return self.roller.choose_index(self.create_key(combatant, purpose), labels, prompt)

    def request_decision(
        self,
        combatant: Combatant,
        topic: Topic,
        subject: object,
        prompt: str,
        choices: Sequence[Choice],
        proposal: Choice,
        *,
        is_optional: bool = False,
    ) -> Choice:
        """An automatic combatant's decision is always optional, so that it never stops play."""
        key = self.create_key(combatant, f"{topic}/{subject}")
        is_optional = is_optional or bool(combatant.state.tactic)
        return self.decider.request_decision(
            Decision(key, topic, combatant.id, prompt, tuple(choices), proposal, is_optional)
        )

    def request_confirmation(
        self, combatant: Combatant, topic: Topic, subject: object, prompt: str, proposal: bool
    ) -> bool:
        """Return proposal, unless the referee has corrected it."""
        choices = Choice.NO, Choice.YES
        return (
            self.request_decision(
                combatant, topic, subject, prompt, choices, choices[proposal], is_optional=True
            )
            is Choice.YES
        )

    def add_event(
        self,
        kind: EventKind,
        combatant: Combatant | None,
        text: str,
        rule: str = "",
        terms: Sequence[Term] = (),
        *,
        is_private: bool = False,
        target: Combatant | None = None,
        roll: Roll | None = None,
        amount: int | None = None,
    ) -> None:
        """rule is the path of the table that explains the event, and terms is its arithmetic."""
        audience = Audience.REFEREE if is_private else Audience.PLAYERS
        explanation = self.rules.build_explanation(rule, text, *terms) if rule else None
        self.events.append(
            Event(
                kind,
                self.step,
                text,
                combatant.id if combatant else None,
                audience,
                explanation,
                target.id if target else None,
                roll,
                amount,
            )
        )
