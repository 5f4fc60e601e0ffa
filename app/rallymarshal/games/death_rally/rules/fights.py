"""The outcomes of a stage's fights, as entered or by dice."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import count

from msgspec.structs import replace

from rallymarshal.core.answer_types import (
    D6,
    TWO_D6,
    ChoiceAnswer,
    IntegerAnswer,
    Option,
    StructAnswer,
    TableRollAnswer,
)
from rallymarshal.core.dice import Dice
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.rule_context import CLOSE, Audience, RuleContext
from rallymarshal.core.text import join_names
from rallymarshal.games.death_rally.rules import answer_keys, skills
from rallymarshal.games.death_rally.rules.accounts import get_skill_account
from rallymarshal.games.death_rally.rules.bounds import MAX_SMALL_COUNT
from rallymarshal.games.death_rally.rules.fight_plan import join_car_names
from rallymarshal.games.death_rally.rules.private_modifiers import publish_modifier
from rallymarshal.games.death_rally.rules.result import (
    Encounter,
    Escape,
    Fate,
    Fight,
    FightState,
    Kill,
    Outcome,
)
from rallymarshal.games.death_rally.rules.setup import RallyStageInput
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.games.death_rally.rules.tracked_results import TrackedResult

PLAYED, BY_DICE = "played", "dice"
ENEMY = 0
"""The side id of an encounter's vehicles in a fight that is resolved by dice."""

FATE_CHOICE = ChoiceAnswer(
    (
        Option(Fate.UNHURT, "Unhurt"),
        Option(Fate.INJURED, "Injured"),
        Option(Fate.HEROIC, "Died heroically"),
        Option(Fate.COMBAT, "Died in combat"),
        Option(Fate.MUNDANE, "Died a mundane death"),
        Option(Fate.COWARD, "Died a coward"),
    )
)
_RESOLUTION_CHOICE = ChoiceAnswer(
    (Option(PLAYED, "Played"), Option(BY_DICE, "Settled by dice", "s"))
)
_RESTARTS_TYPE = IntegerAnswer(0, 99)


def describe_outcome(
    outcome: Outcome, get_name: Callable[[int], str], *, finishes: bool = True
) -> str:
    loss = "surrendered" if outcome.surrendered else "wrecked"
    parts = ["abandoned"] if outcome.abandoned else [loss] if outcome.wrecked else []
    if outcome.got_away is not Escape.NO:
        parts.append("got away" if outcome.got_away is Escape.ARMED else "got away unarmed")
    if outcome.yields_to is not None:
        parts.append(f"yields to {get_name(outcome.yields_to)}")
    if outcome.kills:
        victims = [get_name(kill.victim) for kill in outcome.kills if kill.victim]
        if enemy_count := len(outcome.kills) - len(victims):
            victims.append("an enemy" if enemy_count == 1 else f"{enemy_count} enemies")
        parts.append(f"killed {join_names(victims)}")
    return ", ".join(parts) or ("drives on" if finishes else "goes no further")


def compute_dice_outcomes(rules: Rules, scores: Mapping[int, int]) -> dict[int, Outcome]:
    """Return outcomes by car. `scores` has each side's 2d6 plus Gunner level, in line-up order."""
    winner = max(scores, key=lambda side: scores[side])
    margins = {side: scores[winner] - score for side, score in scores.items()}
    wrecks = [side for side in scores if margins[side] >= rules.dice_fight.wrecked_at]
    outcomes = {}
    for side in scores.keys() - {ENEMY}:
        if side == winner:
            outcomes[side] = Outcome(kills=tuple(Kill(wreck or None) for wreck in wrecks))
        elif side in wrecks:
            outcomes[side] = Outcome(wrecked=True)
        elif margins[side] >= rules.dice_fight.yields_at and winner != ENEMY:
            outcomes[side] = Outcome(yields_to=winner)
    return outcomes


def request_fight_results(
    stage_input: RallyStageInput,
    card: FightState,
    wrecked_cars: frozenset[int],
    context: RuleContext,
    enemies: Sequence[Encounter] = (),
    tracked: TrackedResult | None = None,
) -> tuple[FightState, dict[CharacterId, Fate]]:
    """Return `card` with its results, and the deaths from survival rolls.

    `wrecked_cars` were wrecked in earlier fights.
    """
    fight = card.fight
    audience = enemies[0].audience if enemies and card.is_encounter_alone else Audience.PLAYERS
    title = f"Fight of {join_car_names(stage_input, fight.cars)}"
    resolution = context.request_answer(
        answer_keys.get_done_key(fight.id),
        _RESOLUTION_CHOICE,
        title,
        default=PLAYED,
        audience=audience,
    )
    proposed: dict[int, Outcome] | None = tracked.outcomes if tracked else {}
    fates: dict[CharacterId, Fate] = {}
    if resolution == BY_DICE:
        proposed = _request_dice_outcomes(stage_input, card, wrecked_cars, context)
        if proposed and enemies and all(enemy.row.on_foot for enemy in enemies):
            proposed = {  # People on foot aren't kills.
                car: replace(outcome, kills=tuple(kill for kill in outcome.kills if kill.victim))
                for car, outcome in proposed.items()
            }
        fates = _request_survival_rolls(stage_input, fight, proposed or {}, context)

    def format_outcome(car: int, outcome: Outcome) -> str:
        is_killed = any(kill.victim == car for other in outcomes.values() for kill in other.kills)
        outcome = replace(outcome, wrecked=outcome.wrecked or is_killed)
        return describe_outcome(outcome, lambda other: stage_input.entrants[other].name)

    outcomes: dict[int, Outcome] = {
        car: context.get_overridable_value(
            answer_keys.get_result_key(fight.id, car),
            StructAnswer(Outcome, partial(format_outcome, car)),
            f"Result for {stage_input.entrants[car].name}",
            (proposed or {}).get(car, Outcome()),
            entrant=car,
            audience=audience,
        )
        for car in fight.cars
    }
    restarts = context.get_overridable_value(
        answer_keys.get_result_key(fight.id, "restarts"),
        _RESTARTS_TYPE,
        f"{title}: restarts",
        tracked.restart_count if tracked else 0,
        audience=audience,
    )
    card = replace(
        card,
        outcomes=_reconcile_outcomes(stage_input, outcomes),
        road=_request_road_sections(stage_input.rules, fight, audience, context),
        restarts=restarts,
        done=resolution is not None and proposed is not None,
    )
    return card, fates


def list_uncredited_wrecks(card: FightState, context: RuleContext) -> list[int]:
    """Return the cars that the referee marked as wrecked, without saying who has the kill."""
    victims = {kill.victim for outcome in card.outcomes.values() for kill in outcome.kills}
    return [
        car
        for car, outcome in card.outcomes.items()
        if outcome.wrecked
        and len(card.outcomes) > 1
        and not (outcome.has_no_killer or car in victims)
        and (question := context.questions[answer_keys.get_result_key(card.fight.id, car)]).value
        and not question.default.wrecked
    ]


def request_fates(
    stage_input: RallyStageInput,
    cars: Sequence[int],
    proposed: Mapping[CharacterId, Fate],
    damage_deaths: Mapping[CharacterId, Fate],
    context: RuleContext,
) -> dict[CharacterId, Fate]:
    """Return the fate of each character injured or killed in this stage's fights or crashes.

    `damage_deaths` follow from private damage, so closing the stage stores them as public answers.
    """
    fates: dict[CharacterId, Fate] = {}
    for car in cars:
        for character_id in stage_input.setup.cars[car].crew:
            name, default = (
                stage_input.setup.people[character_id].name,
                damage_deaths.get(character_id) or proposed.get(character_id, Fate.UNHURT),
            )
            key = answer_keys.get_fate_key(character_id)
            fate = context.freeze_value(
                key,
                FATE_CHOICE,
                f"Fate of {name}",
                default,
                has_occurred=character_id in damage_deaths and context.has_answer(CLOSE),
                entrant=car,
                audience=Audience.PLAYERS,
                is_direct=True,
            )
            if fate is not Fate.UNHURT:
                fates[character_id] = fate
            if fate.is_fatal:
                fate_text = FATE_CHOICE.format_value(fate).lower()
                text = f"{name} of {stage_input.entrants[car].name} {fate_text}"
                context.add_message(text, public=True, headline=True)
    return fates


def _reconcile_outcomes(
    stage_input: RallyStageInput, outcomes: dict[int, Outcome]
) -> dict[int, Outcome]:
    """Mark each kill's victim as wrecked, and drop references to cars outside the fight."""
    victims = {kill.victim for outcome in outcomes.values() for kill in outcome.kills}
    credited_victims = [
        k.victim for outcome in outcomes.values() for k in outcome.kills if k.victim
    ]
    for car, outcome in outcomes.items():
        name = stage_input.entrants[car].name
        if car == outcome.yields_to or any(kill.victim == car for kill in outcome.kills):
            raise ValidationError(f"{name} can't yield to itself, or be its own kill.")
        if credited_victims.count(car) > 1:
            raise ValidationError(f"{name} is already another car's kill.")
    return {
        car: replace(
            outcome,
            wrecked=outcome.wrecked or outcome.abandoned or car in victims,
            surrendered=outcome.surrendered and outcome.wrecked,
            yields_to=outcome.yields_to if outcome.yields_to in outcomes else None,
            kills=tuple(k for k in outcome.kills if k.victim is None or k.victim in outcomes),
        )
        for car, outcome in outcomes.items()
    }


def _request_road_sections(
    rules: Rules, fight: Fight, audience: Audience, context: RuleContext
) -> tuple[bool, ...]:
    curve_on = rules.fight.curve_on
    answer_type = TableRollAnswer(Dice(1), lambda roll: "curve" if roll >= curve_on else "straight")
    # A stored house rule can exceed the input limit.
    road = [False] * min(rules.fight.straights_first, MAX_SMALL_COUNT)
    for number in count(len(road) + 1):
        key, prompt = answer_keys.get_road_section_key(fight.id, number), f"Road section {number}"
        roll = context.request_answer(key, answer_type, prompt, optional=True, audience=audience)
        if roll is None:
            break
        road.append(roll >= curve_on)
    return tuple(road)


def get_gunner_level(
    stage_input: RallyStageInput, car: int, wounded: Collection[CharacterId] = ()
) -> int:
    """Return the highest Gunner level in the crew of `car`. The levels of `wounded` are lower."""
    rules, levels = stage_input.rules, []
    for character_id in stage_input.setup.cars[car].crew:
        points = stage_input.balances.get(get_skill_account(character_id, skills.GUNNER), 0)
        loss = rules.wounds.skill_loss * (character_id in wounded)
        levels.append((skills.get_skill_level(rules, points) or 0) - loss)
    return max(levels, default=0)


def _request_gunner_level(
    stage_input: RallyStageInput, fight: Fight, car: int, context: RuleContext
) -> int:
    level = get_gunner_level(stage_input, car)
    return level + publish_modifier(
        answer_keys.get_result_key(fight.id, "penalty", car),
        f"Fight roll penalty for {stage_input.entrants[car].name}",
        get_gunner_level(stage_input, car, stage_input.setup.cars[car].wounded) - level,
        car,
        context,
        is_rolled=True,
    )


def _request_dice_outcomes(
    stage_input: RallyStageInput,
    card: FightState,
    wrecked_cars: frozenset[int],
    context: RuleContext,
) -> dict[int, Outcome] | None:
    sides = [car for car in card.fight.cars if car not in wrecked_cars] + [ENEMY] * bool(
        card.encounters
    )
    rolls = {
        side: context.request_answer(
            answer_keys.get_result_key(card.fight.id, "dice", side),
            TWO_D6,
            f"Fight roll for {stage_input.entrants[side].name if side else 'the encounter'}",
            entrant=side or None,
            audience=Audience.PLAYERS,
            rolls_with_step=True,
        )
        for side in sides
    }
    scores = {
        side: roll + (_request_gunner_level(stage_input, card.fight, side, context) if side else 0)
        for side, roll in rolls.items()
        if roll is not None
    }
    if len(scores) < len(rolls):
        return None
    return compute_dice_outcomes(stage_input.rules, scores) if scores else {}


def _request_survival_rolls(
    stage_input: RallyStageInput,
    fight: Fight,
    outcomes: Mapping[int, Outcome],
    context: RuleContext,
) -> dict[CharacterId, Fate]:
    fates = {}
    for car in fight.cars:
        wrecked = car in outcomes and outcomes[car].wrecked
        for character_id in stage_input.setup.cars[car].crew if wrecked else ():
            roll = context.request_answer(
                answer_keys.get_result_key(fight.id, "survival", character_id),
                D6,
                f"Survival roll for {stage_input.setup.people[character_id].name}",
                entrant=car,
                audience=Audience.PLAYERS,
                rolls_with_step=True,
                is_direct=True,
            )
            if roll is not None and roll <= stage_input.rules.dice_fight.dies_on:
                fates[character_id] = Fate.COMBAT
    return fates
