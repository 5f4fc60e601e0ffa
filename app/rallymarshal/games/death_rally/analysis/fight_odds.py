"""Estimates the outcomes of a fight by playing it automatically many times."""

from collections.abc import Mapping

from msgspec import Struct, structs

from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.enums import Presence
from rallymarshal.car_wars.combat.fight import Fight
from rallymarshal.car_wars.combat.setup import FightSetup
from rallymarshal.car_wars.combat.state import FightState
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.vehicles import (
    get_armor_part_name,
    get_metal_part_name,
    get_tire_part_name,
)
from rallymarshal.core.dice import RandomSource, create_rng
from rallymarshal.games.death_rally.analysis.automatic_fights import count_turns, play_fight
from rallymarshal.games.death_rally.rules import repairs
from rallymarshal.games.death_rally.rules.tables import Rules

FULL_FIGHT_COUNT = 500
MODEL_DESCRIPTION = (
    "Every side plays its tactic on the road model, with its present design, damage and crew."
)


class OddsInput(Struct, frozen=True):
    """Plain values, which a worker process can be given."""

    rally_rules: Rules
    combat_rules: CombatRules
    setup: FightSetup
    checkpoint: FightState | None = None
    seed: str = "odds"
    """Never the campaign's seed, so that the odds can't reveal a real roll."""


class SideTally(Struct, frozen=True):
    """Sums over fights, for one combatant. The first three add up to the number of fights."""

    drove_on: int = 0
    yielded: int = 0
    wrecked: int = 0
    lost_crew: int = 0
    repair_cost: int = 0
    prestige: int = 0
    """Of the driver, without the awards for fame and aces."""

    def __add__(self, other: SideTally) -> SideTally:
        return SideTally(
            *map(int.__add__, structs.astuple(self), structs.astuple(other), strict=True)
        )


class FightTally(Struct, frozen=True):
    fight_count: int = 0
    turn_count: int = 0
    sides: Mapping[int, SideTally] = {}
    """By combatant id, for each vehicle."""

    def __add__(self, other: FightTally) -> FightTally:
        return FightTally(
            self.fight_count + other.fight_count,
            self.turn_count + other.turn_count,
            {id_: self.sides.get(id_, SideTally()) + side for id_, side in other.sides.items()},
        )


def create_fight_rng(odds_input: OddsInput, index: int) -> RandomSource:
    return create_rng(odds_input.seed, "fight", index)


def tally_fights(odds_input: OddsInput, indexes: range) -> FightTally:
    """Play one fight for each of indexes. Its dice depend only on the seed and its index."""
    total = FightTally()
    for index in indexes:
        rng = create_fight_rng(odds_input, index)
        fight = play_fight(odds_input.combat_rules, odds_input.setup, rng, odds_input.checkpoint)
        total += tally_fight(odds_input.rally_rules, fight)
    return total


def tally_fight(rules: Rules, fight: Fight) -> FightTally:
    vehicles = (c for c in fight.combatants.values() if not c.is_pedestrian)
    return FightTally(1, count_turns(fight), {v.id: _tally_side(rules, fight, v) for v in vehicles})


def _tally_side(rules: Rules, fight: Fight, vehicle: Combatant) -> SideTally:
    is_wrecked = not vehicle.can_move or vehicle.state.presence is Presence.SURRENDERED
    escaped = fight.combatants.get(fight.state.escaped or 0)
    has_yielded = (
        not is_wrecked and escaped is not None and escaped.setup.side != vehicle.setup.side
    )
    repair_cost = _compute_repair_cost(rules, vehicle, vehicle.state.losses)
    return SideTally(
        drove_on=int(not is_wrecked and not has_yielded),
        yielded=int(has_yielded),
        wrecked=int(is_wrecked),
        lost_crew=int(any(person.is_dead for person in vehicle.crew)),
        repair_cost=repair_cost - _compute_repair_cost(rules, vehicle, vehicle.setup.losses),
        prestige=_estimate_prestige(rules, fight, vehicle, is_wrecked),
    )


def _estimate_prestige(rules: Rules, fight: Fight, vehicle: Combatant, is_wrecked: bool) -> int:
    awards, driver = rules.prestige, next(iter(vehicle.crew), None)
    if driver is None or driver.is_dead:
        return awards.deaths.combat if driver else 0
    kill_count = sum(
        other.state.is_killed
        and not other.is_pedestrian
        and other.state.attacker is not None
        and other.state.attacker.combatant == vehicle.id
        for other in fight.combatants.values()
    )
    wreck_award = awards.wrecked_injured if driver.wounds else awards.wrecked
    has_escaped_armed = fight.state.getaways.get(vehicle.id, False)
    return (
        awards.fight
        + awards.kill * kill_count
        + wreck_award * is_wrecked
        + awards.got_away * has_escaped_armed
    )


def _compute_repair_cost(rules: Rules, vehicle: Combatant, losses: Mapping[str, int]) -> int:
    """Return the full price of making good losses. A destroyed part or tire costs a new one."""
    sheet, cost = vehicle.sheet, 0
    for face in sheet.armor:
        cost += repairs.compute_armor_repair_cost(
            rules, sheet, losses.get(get_armor_part_name(face), 0)
        ) + repairs.compute_armor_repair_cost(
            rules, sheet, losses.get(get_metal_part_name(face), 0), is_metal=True
        )
    tires = ((get_tire_part_name(wheel), t.dp, t.price) for wheel, t in sheet.tires.items())
    for name, dp, price in (*((p.name, p.dp, p.price) for p in sheet.parts), *tires):
        if price and (loss := losses.get(name, 0)):
            is_destroyed = dp is not None and loss >= dp
            cost += (
                price
                if is_destroyed
                else min(repairs.compute_part_repair_cost(rules, price, loss), price)
            )
    return cost
