"""Seeded fights between generated vehicles, on every road and weather and with every encounter."""

from functools import cache
from itertools import cycle, product
from pathlib import Path

from msgspec.structs import replace

from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import ROLL, answer_open_questions
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.combat.setup import FightSetup
from rallymarshal.car_wars.design.generation_request import GenerationRequest
from rallymarshal.car_wars.design.generator import generate_design
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.dice import choose_random, create_rng
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.death_rally.analysis.duels import build_duelist
from rallymarshal.games.death_rally.commands import encounters
from rallymarshal.games.death_rally.commands.enemy_combatants import list_enemy_combatants
from rallymarshal.games.death_rally.commands.tracked_fights.start import build_conditions
from rallymarshal.games.death_rally.rules.tables import Rules
from support.rallies import RallyDriver

CATALOG, RALLY_RULES = load_rules(Catalog), load_rules(Rules)
OPPONENTS = ("1 rival", "2 rivals", *RALLY_RULES.enemies)
_BUDGETS = {
    VehicleKind.CAR: (10_000, 20_000, 30_000, 45_000),
    VehicleKind.TRIKE: (10_000, 15_000),
    VehicleKind.CYCLE: (6_000, 9_000),
}


@cache
def generate_duelist(name, budget, kind=VehicleKind.CAR):
    design = generate_design(CATALOG, GenerationRequest(budget, kind), create_rng(name, budget))
    return build_duelist(CATALOG, design, name)


@cache
def _load_encounter(name):
    """Return the enemies of a car at 60 mph, and the stage's conditions, from the real commands."""
    with Campaign.create_in_memory(Path("unsaved.rally"), seed=name) as campaign:
        rally = RallyDriver(campaign, cars="A1 B1")
        rally.play_until_fights(A1=60, B1=70)
        car = rally.ids["A1"]
        rally.run_stage_command(encounters.force_encounter, car=car, name=name)
        rally.run_stage_command(
            answer_open_questions, choose=lambda _, q: ROLL if q.answer_type.rollable else None
        )
        enemies = list_enemy_combatants(rally.db, rally.stage_state.stage.id, car, first_id=2)
        return enemies, rally.result.conditions


def _create_racer(rng, number, speed=None):
    kind = choose_random((*[VehicleKind.CAR] * 4, VehicleKind.TRIKE, VehicleKind.CYCLE), rng)
    name = f"{'ABC'[number - 1]}{choose_random(range(8), rng)}"
    racer = generate_duelist(name, choose_random(_BUDGETS[kind], rng), kind)
    return replace(
        racer,
        id=number,
        start_rank=number,
        speed=min(speed or 50 + 10 * number + choose_random((0, 5, 10), rng), racer.top_speed),
        tactic=choose_random(("cautious", "balanced", "reckless"), rng),
    )


def iter_fight_setups(seed):
    """Yield (opponent, setup) endlessly, in a cycle of the opponents, roads and weathers."""
    rng, stage_conditions = create_rng(seed), _load_encounter("Bandits")[1]
    weathers = dict.fromkeys(
        w for climate in RALLY_RULES.climates.values() for w in climate.weather
    )
    settings = [*product(RALLY_RULES.roads, weathers)]
    settings.sort(key=lambda _: rng.random())
    for road, weather in cycle(settings):
        for opponent in OPPONENTS:
            night = rng.random() < 1 / 6
            conditions = replace(stage_conditions, road=road, weather=weather, night=night)
            if opponent in RALLY_RULES.enemies:
                lineup = _create_racer(rng, 1, 60), *_load_encounter(opponent)[0]
            else:
                lineup = tuple(_create_racer(rng, n) for n in range(1, int(opponent[0]) + 2))
            yield opponent, FightSetup(lineup, build_conditions(conditions))
