"""A stage's length, road and weather: rolled, fixed by the event, or set by the referee."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from rallymarshal.core.answer_types import (
    YES_NO,
    ChoiceAnswer,
    FloatAnswer,
    Option,
    TableRollAnswer,
)
from rallymarshal.core.dice import Dice
from rallymarshal.core.explanations import Term
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.core.text import format_signed, join_names
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.event_tables import StagePlan
from rallymarshal.games.death_rally.rules.result import Conditions
from rallymarshal.games.death_rally.rules.road_tables import Climate, Road, Weather
from rallymarshal.games.death_rally.rules.setup import Car, RallyStageInput, Setup
from rallymarshal.games.death_rally.rules.tables import Rules

MILES_TYPE = FloatAnswer("miles", 0.1, 10_000)


def get_road_for_roll(rules: Rules, climate: Climate, roll: int, modifier: int = 0) -> Road:
    if climate.min_road_modifier is not None:
        modifier = max(modifier, climate.min_road_modifier)
    roads = [r for r in rules.roads if not (climate.no_autobahn and r.bans_dropped_weapons)]
    return find_range_row(roads or rules.roads, roll + modifier)


def get_length_dice(rules: Rules, plan: StagePlan) -> tuple[Dice, int]:
    """Return the dice for the stage length, and the miles per pip."""
    length = rules.length
    if not plan.short:
        return Dice(length.dice), length.miles_per_pip
    return Dice(length.short_dice), length.miles_per_pip if rules.switches.long_short_stages else 1


def create_conditions(
    rules: Rules, miles: float, road: Road, climate: str, weather: Weather, night: bool = False
) -> Conditions:
    dh = rules.build_explanation(
        "roads",
        "DH of the stage",
        Term(road.dh, "road"),
        Term(weather.dh, "weather"),
        Term(rules.night.dh if night else 0, "night"),
    )
    return Conditions(miles, road, climate, weather, night, dh)


def describe_conditions(conditions: Conditions) -> str:
    weather = conditions.weather.name.lower()
    parts = [
        f"{conditions.miles:g} {'mile' if conditions.miles == 1 else 'miles'}",
        conditions.road.name.lower(),
        "good weather" if weather == "good" else weather,
        *(["night"] if conditions.night else []),
        f"DH {format_signed(conditions.dh.total)}",
    ]
    return ", ".join(parts)


def list_reminders(conditions: Conditions) -> list[str]:
    road, weather = conditions.road, conditions.weather
    cases = (
        (road.bans_dropped_weapons, "Dropped weapons are illegal here."),
        (road.debris, "There is debris on the road."),
        (weather.blinds_lasers, "Lasers are nearly useless in this."),
        (weather.visibility < 0, "Radar helps in this visibility."),
        (conditions.night, "Night: light intensifiers or infrared help."),
        (
            is_gas_engine_banned(conditions),
            "Gas engines are illegal on European roads, except at unofficial events.",
        ),
    )
    return [*(text for applies, text in cases if applies), *conditions.notes]


def is_gas_engine_banned(conditions: Conditions) -> bool:
    return conditions.european and conditions.climate != "desert" and not conditions.road.off_road


def apply_event_terms(conditions: Conditions, setup: Setup) -> Conditions:
    notes = tuple(filter(None, (setup.plan.reminder, setup.event.reminder)))
    return replace(conditions, european=setup.event.european, notes=notes)


def list_violations(conditions: Conditions, car: Car, name: str) -> list[str]:
    """Return a message for each item of `car` that is illegal under `conditions`."""
    violations = []
    if car.dropped_weapons and conditions.road.bans_dropped_weapons:
        violations.append(
            f"{name} may not use dropped weapons here: {join_names(car.dropped_weapons)}."
        )
    if car.gas_engine and is_gas_engine_banned(conditions):
        violations.append(f"{name} has a gas engine, which is illegal on European roads.")
    return violations


def request_conditions(rules: Rules, plan: StagePlan, context: RuleContext) -> Conditions | None:
    """Return the conditions, or None until each one is rolled or set."""
    audience = Audience.PLAYERS if context.has_answer(answer_keys.ANNOUNCE) else Audience.REFEREE

    def request_table_roll(
        key: str, prompt: str, dice: Dice, describe_roll: Callable[[int], str]
    ) -> int | None:
        return context.request_answer(
            key,
            TableRollAnswer(dice, describe_roll),
            prompt,
            audience=audience,
            rolls_with_step=True,
        )

    def request_row[Named: (Road, Weather)](
        key: str,
        roll_key: str,
        rows: Sequence[Named],
        fixed_name: str | None,
        get_row_for_roll: Callable[[int], Named],
    ) -> Named | None:
        answer_type = ChoiceAnswer(tuple(Option(row.name, row.name) for row in rows))
        title = key.capitalize()
        name = context.request_answer(
            key, answer_type, title, default=fixed_name, optional=True, audience=audience
        )
        if row := next((row for row in rows if row.name == (name or fixed_name)), None):
            return row
        roll = request_table_roll(
            roll_key, f"{title} roll", Dice(1), lambda roll: get_row_for_roll(roll).name
        )
        return None if roll is None else get_row_for_roll(roll)

    climates = ChoiceAnswer(tuple(Option(name, name.capitalize()) for name in rules.climates))
    default_climate = plan.climate if plan.climate in rules.climates else next(iter(rules.climates))
    climate_name = context.get_overridable_value(
        answer_keys.CLIMATE, climates, "Climate", default_climate, audience=audience
    )
    climate = rules.climates[climate_name]
    night = context.get_overridable_value(
        answer_keys.NIGHT, YES_NO, "At night?", plan.night, audience=audience
    )

    miles = plan.miles
    miles = (
        context.request_answer(
            answer_keys.MILES, MILES_TYPE, "Length", default=miles, optional=True, audience=audience
        )
        or miles
    )
    if miles is None:
        dice, scale = get_length_dice(rules, plan)
        pips = request_table_roll(
            answer_keys.MILES_ROLL, "Length roll", dice, lambda n: f"{n * scale} miles"
        )
        miles = None if pips is None else float(pips * scale)
    road = request_row(
        answer_keys.ROAD,
        answer_keys.ROAD_ROLL,
        rules.roads,
        plan.road,
        lambda roll: get_road_for_roll(rules, climate, roll, plan.road_modifier),
    )
    weather = request_row(
        answer_keys.WEATHER,
        answer_keys.WEATHER_ROLL,
        climate.weather,
        plan.weather,
        lambda roll: find_range_row(climate.weather, roll + plan.weather_modifier),
    )
    if miles is None or road is None or weather is None:
        return None
    return create_conditions(rules, miles, road, climate_name, weather, night)


def get_unannounced_conditions(
    stage_input: RallyStageInput, context: RuleContext
) -> Conditions | None:
    """Return the conditions for the referee only. A result omits them until they are announced."""
    answers = {key: q.value for key, q in context.questions.items() if q.value is not None}
    return request_conditions(stage_input.rules, stage_input.setup.plan, RuleContext(answers))
