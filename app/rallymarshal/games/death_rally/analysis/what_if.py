"""Fights and standings for hypothetical speeds. Nothing is stored."""

from collections.abc import Mapping

from msgspec import Struct

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules.versions import get_active_rules, load_stored_rules
from rallymarshal.campaign.stages.state import get_latest_result, get_latest_stage_state
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId
from rallymarshal.core.standings import compute_positions
from rallymarshal.games.death_rally.rules import answer_keys, conditions, finish, overtakes, speeds
from rallymarshal.games.death_rally.rules.event_tables import StagePlan
from rallymarshal.games.death_rally.rules.result import Hazard, StageResult
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event, EventState


class WhatIfInput(Struct, frozen=True):
    """The state of the open stage, or of the next stage if none is open."""

    rules: Rules
    number: int
    miles: float | None
    starts: dict[int, int]
    teams: dict[int, int]
    speeds: dict[int, float | str]
    """The entered speed of each car, or else its last published speed."""
    hazards: dict[int, Hazard]
    """The hazards already rolled. They apply unchanged at any speed."""
    unrevealed_cars: frozenset[int] = frozenset()
    """The cars whose value in speeds is still secret."""


class WhatIfResult(Struct, frozen=True):
    etas: dict[int, int]
    totals: dict[int, int]
    positions: dict[int, int]
    fights: overtakes.FightPlan


def load_what_if_input(db: Database, event_id: EventId, *, published: bool) -> WhatIfInput:
    stage_state = get_latest_stage_state(db, event_id)
    if stage_state is None or db.get_row(Event, event_id).state is not EventState.OPEN:
        raise ValidationError("This rally has no stage left to race.")
    result: StageResult = get_latest_result(db, event_id, published=published)
    active_entrants = {
        car: b for car, b in entrants.get_entrant_infos(db, event_id).items() if not b.withdrawn
    }
    teams = {car: entrant_info.team_id or -car for car, entrant_info in active_entrants.items()}
    car_speeds: dict[int, float | str] = {**result.last_speeds, **result.speeds}
    if stage_state.closed:
        balances = entrants.get_event_balances(db, event_id, published=published)
        totals = ((car, balances.get(ledger.get_time_account(car), 0)) for car in active_entrants)
        starts = dict(sorted(totals, key=lambda item: item[1]))
        rules = get_active_rules(db, Rules)
        return WhatIfInput(rules, result.number + 1, None, starts, teams, car_speeds, {})
    unrevealed_cars = set()
    for car in result.starts:
        answer = stage_state.answers.get(answer_keys.get_speed_key(car))
        if (
            answer_keys.get_speed_key(car) not in stage_state.context.questions
            and result.conditions
        ):  # It has no driver.
            car_speeds[car] = speeds.NO_START
        elif answer and (answer.public or not published):
            car_speeds[car] = speeds.SPEED_TYPE.validate_value(answer.value)
            unrevealed_cars |= set() if answer.public else {car}
    return WhatIfInput(
        load_stored_rules(db, Rules, stage_state.stage.rules_id),
        result.number,
        result.conditions.miles if result.conditions else None,
        {car: start for car, start in result.starts.items() if car in active_entrants},
        teams,
        car_speeds,
        result.hazards,
        frozenset(unrevealed_cars),
    )


def evaluate_what_if(
    what_if_input: WhatIfInput, miles: float, car_speeds: Mapping[int, float]
) -> WhatIfResult:
    """Assume that cars missing from `car_speeds` don't start, and that fights change no times."""
    rules, starts = what_if_input.rules, what_if_input.starts
    etas = {car: speeds.compute_eta(miles, car_speeds[car]) for car in starts if car in car_speeds}
    if not etas:
        raise ValidationError("Enter a speed for at least one car.")
    times, projected = {}, {}
    for car, eta in etas.items():
        hazard = what_if_input.hazards.get(car)
        if hazard is None or hazard.drivable is not False:
            delay = hazard.delay if hazard else 0
            times[car] = eta + delay
            projected[car] = overtakes.compute_projected_total(rules, starts[car], eta, delay)
    non_finisher_time = finish.clamp_non_finisher_time(
        rules, speeds.compute_non_finisher_time(rules, etas.values()), times.values()
    )
    totals = {car: start + times.get(car, non_finisher_time) for car, start in starts.items()}
    passes = overtakes.find_passes(starts, car_speeds, projected)
    plan = overtakes.plan_fights(rules, passes, list(projected), what_if_input.teams)
    return WhatIfResult(etas, totals, compute_positions(totals), plan)


def get_default_miles(what_if_input: WhatIfInput) -> float:
    """Return the stage length if it is known, otherwise the mean of its roll."""
    dice, scale = conditions.get_length_dice(what_if_input.rules, StagePlan())
    return what_if_input.miles or (dice.minimum + dice.maximum) * scale / 2
