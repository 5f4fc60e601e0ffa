"""Encounter resolution: equipment rolls, starting positions, endings, tallies and mines."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from rallymarshal.car_wars.damage import crashes
from rallymarshal.car_wars.damage.formulas import split_collision_damage
from rallymarshal.car_wars.damage.resolver import Attack, DamageType
from rallymarshal.car_wars.vehicles import get_armor_part_name
from rallymarshal.core.answer_types import (
    YES_NO,
    AnswerType,
    ChoiceAnswer,
    IntegerAnswer,
    Option,
    RollAnswer,
)
from rallymarshal.core.dice import Dice
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Term
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.rule_context import AnswerRequiredError, RuleContext
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.damage import DamageTracker
from rallymarshal.games.death_rally.rules.encounter_tables import Effect, EncounterRow
from rallymarshal.games.death_rally.rules.result import (
    Damage,
    Encounter,
    FightState,
    Hit,
    StageResult,
)
from rallymarshal.games.death_rally.rules.setup import RallyStageInput


def request_kit(
    stage_input: RallyStageInput, car: int, row: EncounterRow, context: RuleContext
) -> dict[str, int]:
    rolls = {
        item.name: context.request_answer(
            answer_keys.get_kit_key(car, item.name, item.dice),
            RollAnswer(Dice.from_notation(item.dice)),
            f"{item.name} against {stage_input.entrants[car].name}",
            entrant=car,
            rolls_with_step=True,
            reveals_secret=True,
        )
        for item in row.kit
    }
    return {name: roll for name, roll in rolls.items() if roll is not None}


def describe_approach(
    stage_input: RallyStageInput,
    result: StageResult,
    car: int,
    row: EncounterRow,
    lineup: Sequence[int],
) -> str:
    """Describe the enemies' starting distance and speed, or return "" if `row` has none."""
    start = row.approach
    if start is None:
        return ""
    if start.ahead:
        car = next(other for other in (*lineup, car) if other in result.speeds)
    name, mph = stage_input.entrants[car].name, result.speeds[car]
    if not start.ahead:
        position = f'{start.inches}" behind {name}'
        follower = dict(pairwise(other for other in lineup if other in result.speeds)).get(car)
        is_occupied = start.inches == stage_input.rules.fight.start_gap
        if follower and is_occupied and not stage_input.setup.is_legacy:
            position = f"just behind {stage_input.entrants[follower].name}, which is {position}"
        return f"{position}, at {mph + start.mph:g} mph"
    if not start.mph:
        return f'{start.inches}" ahead of {name}, which comes on at {mph:g} mph'
    closing_text = f"oncoming at {start.mph} mph, closing at {mph + start.mph:g} mph"
    return f'{start.inches}" ahead of {name}, {closing_text}'


def request_ending(
    stage_input: RallyStageInput,
    car: int,
    encounter: Encounter,
    card: FightState | None,
    context: RuleContext,
    *,
    by_dice: bool = False,
) -> Encounter:
    """Return `encounter` with its ending and tallies.

    `card` is its fight, if any. An encounter with a fight defaults to its first ending.
    """
    row, name = encounter.row, stage_input.entrants[car].name
    is_finished = card is None or card.done
    if row.endings:
        wrecked = card is not None and card.outcomes[car].wrecked
        wreck_ending = next(
            (ending for ending in row.endings if wrecked and ending.when_wrecked), None
        )
        default_ending = wreck_ending or (row.endings[0] if card else None)
        selected_name = context.request_answer(
            answer_keys.get_ending_key(car),
            ChoiceAnswer(
                tuple(Option(ending.name, ending.name, ending.key) for ending in row.endings)
            ),
            f"{row.name}: how it ends for {name}",
            default=default_ending.name if default_ending else None,
            optional=not is_finished or (default_ending is not None and wreck_ending is None),
            entrant=car,
            audience=encounter.audience,
            is_direct=True,
        )
        fallback_ending = default_ending if is_finished and wreck_ending is None else None
        ending = next(
            (ending for ending in row.endings if ending.name == selected_name), fallback_ending
        )
        encounter = replace(encounter, ending=ending)
        is_in_fight_report = card is not None and card.done and not stage_input.setup.is_legacy
        if ending and selected_name and not is_in_fight_report:
            text = f"{name} and the {row.name.lower()}: {ending.name.lower()}"
            context.add_message(text, public=encounter.revealed, headline=True)
    cars = card.fight.cars if card else (car,)
    tallies = {
        effect.tally: _request_tally(
            stage_input,
            car,
            encounter,
            effect,
            cars,
            context,
            is_required=is_finished and not by_dice,
        )
        for effect in encounter.effects
        if effect.tally
    }
    return replace(encounter, tallies=tallies)


def _request_tally(
    stage_input: RallyStageInput,
    car: int,
    encounter: Encounter,
    effect: Effect,
    cars: Sequence[int],
    context: RuleContext,
    *,
    is_required: bool,
) -> dict[CharacterId, int]:
    def request_count[T](key: str, answer_type: AnswerType[T], prompt: str, default: T) -> T | None:
        return context.request_answer(
            key,
            answer_type,
            prompt,
            default=default,
            optional=not is_required,
            entrant=car,
            audience=encounter.audience,
        )

    counts = {}
    for crew in (stage_input.setup.cars[other].crew for other in cars):
        for character_id in crew:
            is_presumed = effect.gunner_presumed and character_id == crew[-1]
            key = answer_keys.get_tally_key(car, effect.tally, character_id)
            prompt = f"{stage_input.setup.people[character_id].name}: {effect.tally.lower()}"
            answer = (
                request_count(key, YES_NO, prompt, is_presumed)
                if effect.max_count == 1
                else request_count(
                    key, IntegerAnswer(0, effect.max_count), prompt, int(is_presumed)
                )
            )
            counts[character_id] = int(is_presumed if answer is None else answer)
    if effect.max_count > 1 and (total := sum(counts.values())) > effect.max_count:
        raise ValidationError(
            f"{effect.tally}: the total of {total} exceeds the maximum of {effect.max_count}."
        )
    return counts


def request_blast(
    stage_input: RallyStageInput,
    car: int,
    encounter: Encounter,
    previous_hits: Sequence[Hit],
    context: RuleContext,
) -> Encounter:
    """Roll the mine's damage. For an untracked car it is only reported, not posted."""
    dice, name = Dice.from_notation(encounter.row.blast), stage_input.entrants[car].name
    answer_type, prompt = (
        RollAnswer(Dice(dice.count, dice.sides)),
        f"{encounter.row.name} goes off under {name}",
    )
    roll = context.request_answer(
        answer_keys.get_blast_key(car),
        answer_type,
        prompt,
        entrant=car,
        is_direct=True,
        reveals_secret=True,
    )
    if roll is None:
        return encounter
    encounter = replace(encounter, blast=max(roll + dice.modifier, 0))
    context.add_message(f"{prompt}: {encounter.blast} damage to the underbody")
    context.notices.append(
        f"{name}: the {encounter.row.name.lower()} does {encounter.blast} to the underbody."
    )
    if stage_input.setup.cars[car].design is None:
        return encounter
    tracker = DamageTracker(
        stage_input, stage_input.setup.cars[car], context, previous_hits, is_secret=True
    )
    terms = Term(roll, "rolled"), Term(max(dice.modifier, -roll), "added")
    # Metal armor reads each damage die, but only their total is entered, so spread it evenly.
    faces = tuple(split_collision_damage(roll, dice.count))
    attacks = [Attack(max(roll + dice.modifier, 0), DamageType.BURST, faces)]
    part = get_armor_part_name(crashes.UNDERBODY)
    try:
        tracker.apply_damage(part, "blast", "encounters", encounter.row.name, terms, attacks)
    except AnswerRequiredError:
        return replace(encounter, damage=Damage(done=False))
    return replace(encounter, damage=tracker.build_damage())
