"""`rally-marshal duel`: plays automatic fights between two vehicles, and counts the outcomes."""

import json
import secrets
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TextIO

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.combat.actions import MAX_SPEED
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.setup import CombatantSetup, FightSetup
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.design.resolution import list_discrepancies, require_design
from rallymarshal.car_wars.design.stat_line.parser import parse_stat_line
from rallymarshal.car_wars.design.stat_line.splitter import split_stat_lines
from rallymarshal.car_wars.design.validation import validate_design
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.money import format_money
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.core.text import format_count
from rallymarshal.games.death_rally.analysis import duels, fight_odds
from rallymarshal.games.death_rally.analysis.automatic_fights import play_fight
from rallymarshal.games.death_rally.analysis.fight_odds import FightTally, OddsInput
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.importers.sources import ImportSource

_DEFAULT_COUNT, _MAX_COUNT = 200, 100_000


def add_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("front", type=Path, metavar="FRONT", help="a text file with one stat line")
    add_argument("back", type=Path, metavar="BACK", help="the same, for the vehicle behind")
    add_argument(
        "--speeds",
        nargs=2,
        type=float,
        default=duels.DEFAULT_SPEEDS,
        metavar="MPH",
        help="of FRONT and BACK; default: 60 80",
    )
    add_argument(
        "--count", type=int, default=_DEFAULT_COUNT, metavar="N", help=f"default: {_DEFAULT_COUNT}"
    )
    add_argument("--seed", type=int, metavar="N", help="default: random")
    add_argument("--log", action="store_true", help="print each turn (to stderr with JSON)")
    add_argument("--format", choices=("text", "json"), default="text")


def run_command(options: Namespace) -> int:
    if not 1 <= options.count <= _MAX_COUNT:
        raise ValidationError(f"--count must be from 1 to {_MAX_COUNT:,}, not {options.count:,}.")
    for speed in options.speeds:
        if not 0 <= speed <= MAX_SPEED:
            raise ValidationError(f"--speeds must be from 0 to {MAX_SPEED} mph, not {speed:g}.")
    catalog, is_json = load_rules(Catalog), options.format == "json"
    front, back = (_read_vehicle(catalog, path) for path in (options.front, options.back))
    setup = duels.build_duel(front, back, options.speeds)
    for combatant, speed in zip(setup.combatants, options.speeds, strict=True):
        if combatant.speed < speed:
            print(
                f"{combatant.name} starts at its top speed of {combatant.speed:g} mph.",
                file=sys.stderr,
            )
    seed = secrets.token_hex() if options.seed is None else str(options.seed)
    odds_input = OddsInput(load_rules(Rules), load_rules(CombatRules), setup, seed=seed)
    tally = FightTally()
    for index in range(options.count):
        print_turn = partial(_print_turn, sys.stderr if is_json else sys.stdout, index + 1)
        rng = fight_odds.create_fight_rng(odds_input, index)
        fight = play_fight(
            odds_input.combat_rules, setup, rng, on_turn_end=print_turn if options.log else None
        )
        tally += fight_odds.tally_fight(odds_input.rally_rules, fight)
    print(_format_json(setup, tally) if is_json else _format_text(setup, tally))
    return 0


def _read_vehicle(catalog: Catalog, path: Path) -> CombatantSetup:
    source = ImportSource.from_file(path)
    stat_lines, _ = split_stat_lines(catalog, source.decode_text(), source.title)
    try:
        if len(stat_lines) != 1:
            raise ValidationError(f"Expected one stat line, and found {len(stat_lines)}.")
        line = parse_stat_line(catalog, stat_lines[0][1])
        design = require_design(catalog, line)
        vehicle = duels.build_duelist(catalog, design, design.name or path.stem)
        if not vehicle.crew:
            raise ValidationError("The stat line names no driver.")
    except ValidationError as error:
        raise ValidationError(f"{path}: {error}") from error
    for remark in (*validate_design(catalog, design), *list_discrepancies(catalog, line)):
        print(f"{path}: {remark}", file=sys.stderr)
    return vehicle


def _print_turn(stream: TextIO, fight_number: int, fight: Fight) -> None:
    states = (
        f'{c.name} at {c.state.position:g}", {c.state.speed:g} mph'
        for c in fight.combatants.values()
    )
    lines = (f"  {event.text}" for event in fight.events)
    heading = f"Fight {fight_number}, turn {fight.turn}"
    print(heading, *lines, f"  Then: {'; '.join(states)}", sep="\n", file=stream)


def _format_json(setup: FightSetup, tally: FightTally) -> str:
    count = tally.fight_count
    report: dict[str, object] = {"count": count, "mean_turns": round(tally.turn_count / count, 2)}
    for combatant in setup.combatants:
        side = tally.sides[combatant.id]
        report[combatant.side] = {
            "name": combatant.name,
            "drove_on": side.drove_on,
            "yielded": side.yielded,
            "wrecked": side.wrecked,
            "lost_crew": side.lost_crew,
        }
    return json.dumps(report, indent=2)


def _format_text(setup: FightSetup, tally: FightTally) -> str:
    count, mean_turns = tally.fight_count, tally.turn_count / tally.fight_count
    lines = [f"{format_count(count, 'automatic fight')}, {mean_turns:.1f} turns on average."]
    for combatant in setup.combatants:
        side = tally.sides[combatant.id]
        lines.append(
            f"{combatant.side.capitalize()}, {combatant.name} at {combatant.speed:g} mph: "
            f"drove on {side.drove_on}, yielded {side.yielded}, wrecked {side.wrecked}, "
            f"lost crew {side.lost_crew}; mean repairs {format_money(side.repair_cost // count)}."
        )
    return "\n".join(lines)
