"""`rally-marshal odds`: prints Death Rally's exact hazard probabilities."""

import json
from argparse import ArgumentParser, Namespace

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId, VehicleId
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.core.text import format_signed
from rallymarshal.core.times import SECOND, format_time
from rallymarshal.games.death_rally.analysis import hazard_odds
from rallymarshal.games.death_rally.analysis.hazard_odds import RiskRow
from rallymarshal.games.death_rally.rules import conditions
from rallymarshal.games.death_rally.rules.bounds import MAX_HC, MIN_HC
from rallymarshal.games.death_rally.rules.road_tables import Road, Weather
from rallymarshal.games.death_rally.rules.setup import Car
from rallymarshal.games.death_rally.rules.speeds import SPEED_TYPE
from rallymarshal.games.death_rally.rules.tables import Rules

_DEFAULT_SPEEDS = range(5, 205, 5)
_LIMITS = {"hc": (MIN_HC, MAX_HC), "skill": (0, 20), "dh": (-100, 100)}


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("--hc", type=int, required=True, metavar="N", help="the effective handling class")
    add_argument(
        "--skill", type=int, required=True, metavar="N", help="2 for Driver +2, 0 for base level"
    )
    add_argument(
        "--navigator", action="store_true", help="a second crew member or an Earth Station"
    )
    add_argument(
        "--dh", type=int, default=0, metavar="N", help="of the road and weather; default: 0"
    )
    add_argument("--speed", metavar="N", help="mph; default: every 5 mph up to 200")
    add_argument("--format", choices=("text", "json"), default="text")


def run_command(options: Namespace) -> int:
    for name, (minimum, maximum) in _LIMITS.items():
        if not minimum <= (value := getattr(options, name)) <= maximum:
            raise ValidationError(f"--{name} must be from {minimum} to {maximum}, not {value}.")
    rules = load_rules(Rules)
    road, weather = Road(name="", dh=options.dh), Weather(name="")
    stage_conditions = conditions.create_conditions(
        rules, 1, road, next(iter(rules.climates)), weather
    )
    car = Car(0, VehicleId(0), TeamId(0), options.hc, earth_station=options.navigator)
    speeds = _DEFAULT_SPEEDS if options.speed is None else [_parse_speed(options.speed)]
    risk_rows = hazard_odds.build_risk_rows(rules, car, options.skill, stage_conditions, speeds)
    if options.format == "json":
        print(
            json.dumps(
                {"ladder": [_row_to_json(rules, risk_row) for risk_row in risk_rows]}, indent=2
            )
        )
    else:
        print(_format_table(rules, risk_rows))
    return 0


def _parse_speed(text: str) -> float:
    try:
        mph = SPEED_TYPE.parse_text(text)
    except ValidationError as error:
        raise ValidationError(f"--speed: {error}") from error
    if isinstance(mph, str):
        raise ValidationError(f"--speed must be a number of mph, not “{text}”.")
    return int(mph) if mph == int(mph) else mph


def _row_to_json(rules: Rules, risk_row: RiskRow) -> dict[str, object]:
    rows = zip(
        rules.hazards,
        hazard_odds.list_row_ranges(rules.hazards),
        risk_row.odds.probabilities,
        strict=True,
    )
    return {
        "speed": risk_row.mph,
        "modifier": risk_row.modifier,
        "mean_delay": float(risk_row.odds.delay / SECOND),
        "outcomes": [
            {"from": low, "to": high, "name": row.name, "chance": str(probability)}
            for row, (low, high), probability in rows
        ],
    }


def _format_table(rules: Rules, risk_rows: list[RiskRow]) -> str:
    names = hazard_odds.format_row_ranges(rules.hazards)
    table = [["mph", "Mod", *names, "Delay"]]
    for risk_row in risk_rows:
        delay = format_time(round(risk_row.odds.delay))
        table.append(
            [
                f"{risk_row.mph:g}",
                format_signed(risk_row.modifier),
                *map(str, risk_row.odds.probabilities),
                delay,
            ]
        )
    lines = ["".join(f"{cell:>7}" for cell in line[:-1]) + f"{line[-1]:>9}" for line in table]
    legend = [f"{name:>7}  {row.name}" for name, row in zip(names, rules.hazards, strict=True)]
    return "\n".join([*lines, "", *legend])
