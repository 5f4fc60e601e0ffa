"""The public log message of a finished fight."""

from collections.abc import Iterator, Mapping

from rallymarshal.core.rule_context import RuleContext
from rallymarshal.core.text import format_count, join_names
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.fight_plan import join_car_names
from rallymarshal.games.death_rally.rules.result import Encounter, Escape, FightState
from rallymarshal.games.death_rally.rules.setup import RallyStageInput


def format_fight_report(
    stage_input: RallyStageInput,
    card: FightState,
    encounters: Mapping[int, Encounter],
    context: RuleContext,
) -> str:
    """Return who fought and how it ended. A legacy stage reports only its wrecks and yields."""
    cars, is_legacy = card.fight.cars, stage_input.setup.is_legacy
    names = {car: stage_input.entrants[car].name for car in cars}
    enemies = {
        c: encounters[c] for c in card.encounters if encounters[c].revealed and not is_legacy
    }
    kills = {car: outcome.kills for car, outcome in card.outcomes.items() if not is_legacy}
    victims = {kill.victim for car_kills in kills.values() for kill in car_kills}
    surrendered = [car for car in cars if card.outcomes[car].surrendered]
    wrecks = [c for c in cars if card.outcomes[c].wrecked and c not in (*victims, *surrendered)]
    parts = [f"{join_car_names(stage_input, wrecks)} wrecked"] if wrecks else []
    captors = {kill.victim: car for car, car_kills in kills.items() for kill in car_kills}
    parts += (
        f"{names[car]} surrenders" + (f" to {names[captors[car]]}" if car in captors else "")
        for car in surrendered
    )
    for car, car_kills in kills.items():
        targets = [names[k.victim] for k in car_kills if k.victim and k.victim not in surrendered]
        if enemy_count := sum(not kill.victim for kill in car_kills):
            targets.append(format_count(enemy_count, "enemy vehicle"))
        if targets:
            parts.append(f"{names[car]} kills {join_names(targets)}")
    for car, outcome in card.outcomes.items():
        if outcome.got_away is not Escape.NO and not (outcome.wrecked or is_legacy):
            parts.append(f"{names[car]} gets away")
        if outcome.yields_to and not outcome.wrecked:
            parts.append(f"{names[car]} yields to {names[outcome.yields_to]}")
    for car, encounter in enemies.items():
        suffix = f" ({encounter.row.name.lower()} against {names[car]})" * (len(cars) > 1)
        parts += (text + suffix for text in _iter_encounter_results(card, car, encounter))
    # An encounter's ending or the crew's fates can still stop a car that isn't wrecked.
    has_casualties = any(
        context.has_answer(answer_keys.get_fate_key(character_id))
        for car in cars
        for character_id in stage_input.setup.cars[car].crew
    )
    default_text = "no wrecks" if card.encounters or has_casualties else "all drive on"
    verb = "fight" if len(cars) > 1 else "fights"
    if len(cars) == 1 and enemies:
        verb += f" the {enemies[cars[0]].row.name.lower()}"
    return f"{join_car_names(stage_input, cars)} {verb}: {'; '.join(parts) or default_text}"


def _iter_encounter_results(card: FightState, car: int, encounter: Encounter) -> Iterator[str]:
    outcome = card.outcomes[car]
    if encounter.ending:
        yield encounter.ending.name.lower()
    elif not outcome.wrecked and outcome.got_away is Escape.NO:
        has_kill = any(not k.victim for other in card.outcomes.values() for k in other.kills)
        yield "enemies beaten" if has_kill or encounter.row.on_foot else "no enemy vehicle killed"
    for effect in encounter.effects:
        if effect.max_count > 1 and (
            total := sum(encounter.tallies.get(effect.tally, {}).values())
        ):
            yield f"{total} {effect.tally.lower()}"
