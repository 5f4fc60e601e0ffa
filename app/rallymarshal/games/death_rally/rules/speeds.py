"""Secret speeds, and the ETAs computed from them."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from rallymarshal.core.answer_types import AnswerType, FloatAnswer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.core.text import join_names
from rallymarshal.core.times import HOUR, divide_half_up, format_time
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.setup import RallyStageInput
from rallymarshal.games.death_rally.rules.start_warnings import iter_start_warnings
from rallymarshal.games.death_rally.rules.tables import Rules

NO_START = "no start"

_MPH_TYPE = FloatAnswer("mph", 0.1, 1000)
_FIXED_POINT_SCALE = 1_000_000


@dataclass(frozen=True)
class SpeedAnswer(AnswerType[float | str]):
    can_start: bool = True

    def validate_value(self, value: object) -> float | str:
        if value != NO_START and not self.can_start:
            raise ValidationError(
                "It has lost too many wheels, or its power plant. "
                "Repair it, or type x for no start."
            )
        return NO_START if value == NO_START else _MPH_TYPE.validate_value(value)

    def parse_text(self, text: str) -> float | str:
        is_no_start = text.strip().lower() in ("-", "x", "dns")
        return NO_START if is_no_start else self.validate_value(_MPH_TYPE.parse_text(text))

    def format_value(self, value: float | str) -> str:
        return value if isinstance(value, str) else _MPH_TYPE.format_value(value)

    def get_input_hint(self) -> str:
        return "mph, or x for no start"


SPEED_TYPE = SpeedAnswer()


def compute_eta(miles: float, mph: float) -> int:
    """Return the stage time in tenths of a second, rounded half up."""
    # Use integer arithmetic, since float error can round an exact half down.
    return divide_half_up(round(miles * _FIXED_POINT_SCALE) * HOUR, round(mph * _FIXED_POINT_SCALE))


def explain_eta(rules: Rules, miles: float, mph: float) -> Explanation:
    return rules.build_explanation(
        "timing", f"{miles:g} miles ÷ {mph:g} mph = {format_time(compute_eta(miles, mph))}"
    )


def compute_non_finisher_time(rules: Rules, etas: Collection[int]) -> int:
    return divide_half_up(rules.timing.non_finisher_factor * sum(etas), len(etas))


def explain_non_finisher_time(rules: Rules, etas: Collection[int]) -> Explanation:
    label = f"({rules.timing.non_finisher_factor} × {format_time(sum(etas))} ÷ {len(etas)} ETAs)"
    term = Term(compute_non_finisher_time(rules, etas), label)
    return rules.build_explanation("timing", "Non-finisher time", term, unit=Unit.TIME)


def request_speeds(
    stage_input: RallyStageInput,
    order: Collection[int],
    last_speeds: Mapping[int, float],
    context: RuleContext,
) -> dict[int, float] | None:
    """Return the speeds of the cars that start, or None until they are revealed."""
    is_revealed = context.has_answer(answer_keys.REVEAL)
    car_speeds, driverless = {}, []
    for car in (stage_input.setup.cars[entrant] for entrant in order):
        name = stage_input.entrants[car.id].name
        if car.driver is None:
            driverless.append(name)
            continue
        if not is_revealed:
            context.notices += iter_start_warnings(stage_input, car)
        car_speeds[car.id] = speed = context.request_answer(
            answer_keys.get_speed_key(car.id),
            SpeedAnswer(can_start=False) if car.is_disabled else SPEED_TYPE,
            f"Speed for {name}",
            default=NO_START if car.is_disabled else last_speeds.get(car.id),
            entrant=car.id,
            audience=Audience.PLAYERS if is_revealed else Audience.SEALED,
        )
        if isinstance(speed, float) and car.top_speed and speed > car.top_speed:
            context.notices.append(f"{name} is above its top speed of {car.top_speed:g} mph.")
    if driverless and not is_revealed:
        prefix = f"{join_names(driverless)} {'have' if driverless[1:] else 'has'} no driver"
        context.notices.append(f"{prefix}, and can't start until someone takes the seat.")
    if None in car_speeds.values() or not context.request_confirmation(
        answer_keys.REVEAL, "Reveal the speeds"
    ):
        return None
    return {car: speed for car, speed in car_speeds.items() if isinstance(speed, float)}
