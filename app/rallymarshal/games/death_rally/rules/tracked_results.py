"""The summary that a tracked fight sends to its stage, and its effect on the stage."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from rallymarshal.car_wars.vehicles import get_tire_part_name
from rallymarshal.core.answer_types import StructAnswer
from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.ids import CharacterId, EventId
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.games.death_rally.rules import accounts, answer_keys
from rallymarshal.games.death_rally.rules.result import Damage, Fate, Hit, Outcome
from rallymarshal.games.death_rally.rules.setup import RallyStageInput


class TrackedResult(Struct, frozen=True, omit_defaults=True):
    """The link to a fight's event and, once it is finished, the results that it proposes."""

    event_id: EventId
    is_finished: bool = False
    outcomes: dict[int, Outcome] = {}
    fates: dict[CharacterId, Fate] = {}
    restart_count: int = 0
    joined_cars: tuple[int, ...] = ()
    """The entrants that joined after the start. The fight's card lists them last."""


class CarLosses(Struct, frozen=True, omit_defaults=True):
    """What one car and its crew lost in one fight. Private."""

    parts: dict[str, int] = {}
    shots_fired: dict[str, int] = {}
    lost_wheels: tuple[str, ...] = ()
    lost_accessories: tuple[str, ...] = ()
    unplaced_damage: int = 0
    wounds: dict[CharacterId, int] = {}
    """Of survivors only."""
    suit_hits: dict[CharacterId, int] = {}
    unplaced_collision_damage: int = 0
    """The part of unplaced_damage that body armor doesn't stop."""


RESULT_TYPE = StructAnswer(TrackedResult, lambda r: "finished" if r.is_finished else "in progress")
LOSSES_TYPE = StructAnswer(dict[int, CarLosses], lambda _: "recorded")


def find_tracked_fight_ids(keys: Iterable[str]) -> list[str]:
    """Return the id of each fight whose link is among the answer keys."""
    prefix, suffix = answer_keys.get_tracked_key("*").split("*")
    return [
        key.removeprefix(prefix).removesuffix(suffix)
        for key in keys
        if key.endswith(suffix) and key.startswith(prefix)
    ]


class TrackedResultCollector:
    """Reads the summaries of a stage's tracked fights in order of play, and posts their losses."""

    def __init__(self, stage_input: RallyStageInput, context: RuleContext) -> None:
        self._stage_input, self._context = stage_input, context
        self.fates: dict[CharacterId, Fate] = {}
        self.damage: dict[int, tuple[Damage, ...]] = {}
        self.wounded: list[CharacterId] = []

    def request_result(self, fight_id: str, cars: Collection[int]) -> TrackedResult | None:
        """Return None if the fight is not tracked."""
        context, key = self._context, answer_keys.get_tracked_key(fight_id)
        if not context.has_answer(key):
            return None
        result = context.request_answer(
            key, RESULT_TYPE, "Tracked fight", optional=True, audience=Audience.PLAYERS
        )
        if result:
            self.fates |= result.fates
            cars = dict.fromkeys((*cars, *result.joined_cars))
        if context.has_answer(key := answer_keys.get_losses_key(fight_id)):
            prompt = "Damage and ammunition of a tracked fight"
            losses = context.request_answer(key, LOSSES_TYPE, prompt, optional=True) or {}
            for car in (car for car in cars if car in losses):
                self._post_losses(key, car, losses[car])
        return result

    def _post_losses(self, key: str, car: int, losses: CarLosses) -> None:
        context, vehicle = self._context, self._stage_input.setup.cars[car].vehicle
        text, name = (
            f"Fight in stage {self._stage_input.number}",
            self._stage_input.entrants[car].name,
        )
        collision_damage = losses.unplaced_collision_damage
        weapon_damage = losses.unplaced_damage - collision_damage
        amounts = {
            accounts.get_unplaced_account(vehicle, "", is_collision=False): weapon_damage,
            accounts.get_unplaced_account(vehicle, "", is_collision=True): collision_damage,
            **{accounts.get_damage_account(vehicle, part): 1 for part in losses.lost_accessories},
            **{accounts.get_damage_account(vehicle, p): n for p, n in losses.parts.items()},
            **{
                accounts.get_shots_fired_account(vehicle, w): n
                for w, n in losses.shots_fired.items()
            },
            **{
                accounts.get_lost_wheel_account(vehicle, get_tire_part_name(wheel)): 1
                for wheel in losses.lost_wheels
            },
            **{accounts.get_wounds_account(c): n for c, n in losses.wounds.items()},
        }
        for account, amount in amounts.items():
            if amount:
                context.add_posting(account, amount, Explanation(text), is_irreversible=True)
        notes = [
            *(f"the {wheel} wheel is lost" for wheel in losses.lost_wheels),
            *(f"the {part} is lost" for part in losses.lost_accessories),
        ]
        for note in notes:
            context.notices.append(f"{name}: {note}.")
            context.add_message(f"{name}: {note}")
        hits = tuple(
            Hit(key, part, loss, None, 0, Explanation(text, terms=(Term(loss, "in all"),)))
            for part, loss in losses.parts.items()
        )
        damage = Damage(hits, tuple(notes), suit_hits=losses.suit_hits)
        self.damage[car] = (*self.damage.get(car, ()), damage)
        self.wounded += losses.wounds
