"""Driving hazard modifiers and rolls."""

from collections.abc import Iterable
from functools import partial

from msgspec.structs import replace

from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.answer_types import YES_NO, IntegerAnswer, TableRollAnswer
from rallymarshal.core.dice import Dice
from rallymarshal.core.explanations import Basis, Explanation, Term
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.core.times import MINUTE
from rallymarshal.games.death_rally.rules import answer_keys, damage, skills
from rallymarshal.games.death_rally.rules.accounts import get_skill_account
from rallymarshal.games.death_rally.rules.bounds import MAX_HC, MIN_HC
from rallymarshal.games.death_rally.rules.private_modifiers import publish_modifier
from rallymarshal.games.death_rally.rules.result import Conditions, Damage, Hazard
from rallymarshal.games.death_rally.rules.road_tables import HazardRow
from rallymarshal.games.death_rally.rules.setup import Car, RallyStageInput
from rallymarshal.games.death_rally.rules.tables import Rules

_HC_LABEL = "HC"

_HC_TYPE = IntegerAnswer(MIN_HC, MAX_HC)
_TOTAL_TYPE = IntegerAnswer(-100, 300)
_OFF_ROAD_TIRE_BONUS = 1


def compute_default_off_road_hc(rules: Rules, car: Car) -> int:
    return car.hc - rules.handling.off_road_loss.get(car.kind, 0)


def compute_effective_hc(
    rules: Rules, car: Car, level: int | None, speed: float, *, off_road: bool
) -> tuple[int, str]:
    """Return the HC that applies, and a label that lists its adjustments."""
    hc, notes = car.hc, []
    if off_road:
        hc = compute_default_off_road_hc(rules, car) if car.hc_off_road is None else car.hc_off_road
        notes.append("off-road")
    if car.hc_fast is not None and speed > rules.handling.fast_above:
        hc += car.hc_fast - car.hc
        notes.append(f"above {rules.handling.fast_above} mph")
    if car.snow_tires:
        hc -= rules.snow_tires.hc_loss
        notes.append("snow tires")
    if level is None:
        hc -= rules.handling.untrained_loss.get(VehicleKind.CAR if car.is_reversed else car.kind, 0)
        notes.append("untrained")
    return hc, f"{_HC_LABEL} ({', '.join(notes)})" if notes else _HC_LABEL


def find_applied_hc(terms: Iterable[Term]) -> tuple[int, str]:
    """Return the HC and its label, as compute_effective_hc gave them to a modifier's terms."""
    term = next((term for term in terms if term.label.startswith(_HC_LABEL)), None)
    return (-term.amount, term.label) if term else (0, _HC_LABEL)


def compute_snow_relief(rules: Rules, car: Car, conditions: Conditions, modifier: int) -> int:
    """Return how much snow tires subtract from `modifier`, the weather's DH or D."""
    is_applicable = car.snow_tires and rules.climates[conditions.climate].snow
    return max(min(modifier, rules.snow_tires.relief), 0) if is_applicable else 0


def compute_speed_modifier(rules: Rules, speed: float) -> int:
    return max(int((speed - rules.hazard_roll.free_speed) // rules.hazard_roll.mph_per_point), 0)


def compute_modifier_terms(
    rules: Rules, car: Car, level: int | None, speed: float, conditions: Conditions
) -> tuple[Term, ...]:
    """Return the nonzero modifiers to the 2d6 hazard roll. `level` is the driver's skill level."""
    roll_rules = rules.hazard_roll
    hc, hc_label = compute_effective_hc(rules, car, level, speed, off_road=conditions.road.off_road)
    skill = 0 if level is None else level + rules.switches.base_skill_counts
    all_terms = (
        Term(-hc, hc_label),
        Term(-skill, "skill"),
        *car.penalties,
        Term(
            -roll_rules.navigator if car.gunner is not None or car.earth_station else 0, "navigator"
        ),
        Term(compute_speed_modifier(rules, speed), "speed"),
        *conditions.dh.terms,
        Term(-compute_snow_relief(rules, car, conditions, conditions.weather.dh), "snow tires"),
    )
    return tuple(term for term in all_terms if term.amount)


def get_driver_level(stage_input: RallyStageInput, car: Car) -> int | None:
    account = get_skill_account(
        car.driver or 0, skills.get_driving_skill(car.kind, car.is_reversed)
    )
    return skills.get_skill_level(stage_input.rules, stage_input.balances.get(account, 0))


def explain_hazard_modifier(
    stage_input: RallyStageInput, car: Car, speed: float, conditions: Conditions
) -> Explanation:
    terms = compute_modifier_terms(
        stage_input.rules, car, get_driver_level(stage_input, car), speed, conditions
    )
    return stage_input.rules.build_explanation("hazard_roll", "Hazard modifier", *terms)


def request_hc(
    stage_input: RallyStageInput, car: Car, context: RuleContext, *, off_road: bool
) -> Car:
    """Return `car` with the HC from the stage input, or with the referee's override of it."""
    name = stage_input.entrants[car.id].name
    get_value = partial(context.get_overridable_value, entrant=car.id, audience=Audience.PLAYERS)
    if off_road and car.hc_off_road is not None:
        hc = get_value(
            answer_keys.get_off_road_hc_key(car.id),
            _HC_TYPE,
            f"Off-road HC of {name}",
            car.hc_off_road,
        )
        return replace(car, hc_off_road=hc)
    hc = get_value(answer_keys.get_hc_key(car.id), _HC_TYPE, f"HC of {name}", car.hc)
    return replace(car, hc=hc, hc_fast=None if car.hc_fast is None else car.hc_fast + hc - car.hc)


def request_off_road_hc(stage_input: RallyStageInput, car: Car, context: RuleContext) -> int | None:
    max_hc = MAX_HC if stage_input.setup.is_legacy else min(car.hc + _OFF_ROAD_TIRE_BONUS, MAX_HC)
    return context.request_answer(
        answer_keys.get_off_road_hc_key(car.id),
        IntegerAnswer(MIN_HC, max_hc),
        f"Off-road HC of {stage_input.entrants[car.id].name}",
        default=compute_default_off_road_hc(stage_input.rules, car),
        entrant=car.id,
        audience=Audience.PLAYERS,
    )


def request_penalties(stage_input: RallyStageInput, car: Car, context: RuleContext) -> Car:
    """Return `car` with its penalties, whose sum is published with the hazard roll."""
    computed = sum(term.amount for term in car.penalties)
    penalty = publish_modifier(
        answer_keys.get_penalty_key(car.id),
        f"Hazard penalty for {stage_input.entrants[car.id].name}",
        computed,
        car.id,
        context,
        is_rolled=context.has_answer(answer_keys.get_hazard_key(car.id)),
    )
    return car if penalty == computed else replace(car, penalties=(Term(penalty, "penalty"),))


def request_hazard(
    stage_input: RallyStageInput,
    car: Car,
    speed: float,
    modifier: Explanation,
    context: RuleContext,
    *,
    off_road: bool = False,
) -> Hazard | None:
    rules, name, audience = stage_input.rules, stage_input.entrants[car.id].name, Audience.PLAYERS
    answer_type = TableRollAnswer(
        Dice(2), lambda roll: find_range_row(rules.hazards, roll + modifier.total).name
    )
    roll = context.request_answer(
        answer_keys.get_hazard_key(car.id),
        answer_type,
        f"Hazard roll for {name}",
        entrant=car.id,
        audience=audience,
    )
    if roll is None:
        return None
    breakdown = rules.build_explanation(
        "hazard_roll", "Hazard roll", Term(roll, "rolled"), *modifier.terms
    )
    key = answer_keys.get_hazard_key(car.id, "total")
    total = context.get_overridable_value(
        key,
        _TOTAL_TYPE,
        f"Hazard total for {name}",
        breakdown.total,
        entrant=car.id,
        audience=audience,
    )
    cause = str(roll)
    if total != breakdown.total:
        cause = f"set {total}"
        override = Term(total - breakdown.total, context.notes.get(key, "by the referee"))
        breakdown = replace(breakdown, terms=(*breakdown.terms, override), basis=Basis.REFEREE)
    row = find_range_row(rules.hazards, total)
    car_damage = None
    if car.design is not None:
        car_damage = damage.request_damage(
            stage_input, car, row, speed, context, cause=cause, off_road=off_road
        )
    drivable = _request_drivable(car.id, name, row, car_damage, context)
    if row.ask:
        suffix = " and is out of the stage" if drivable is False else ""
        context.add_message(
            f"{name} {row.name.lower()} at {speed:g} mph{suffix}", public=True, headline=True
        )
    return Hazard(roll, total, breakdown, row, drivable, row.delay * MINUTE, car_damage)


def _request_drivable(
    car: int, name: str, row: HazardRow, car_damage: Damage | None, context: RuleContext
) -> bool | None:
    is_required = row.ask or (
        car_damage is not None and (car_damage.tire_lost or car_damage.crashed)
    )
    request_answer = partial(
        context.request_answer,
        answer_keys.get_drivable_key(car, row.name),
        YES_NO,
        f"Is {name} still drivable?",
        default=not car_damage.stop_reason if car_damage else row.stops_in_six <= 3,
        optional=not is_required or (car_damage is not None and not car_damage.done),
        is_asked_in_autoplay=car_damage is None and row.stops_in_six > 0,
        entrant=car,
    )
    drivable = request_answer()
    # If private damage triggered the question or set its default, publish only the outcome.
    if car_damage is None or drivable is False or (row.ask and drivable is not None):
        request_answer(audience=Audience.PLAYERS)
    return True if drivable is None and not is_required else drivable
