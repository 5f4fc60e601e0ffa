"""Encounter checks, table rolls, overrides and reveals."""

from collections.abc import Collection, Mapping
from itertools import count

from msgspec.structs import replace

from rallymarshal.core import ledger
from rallymarshal.core.answer_types import (
    TWO_D6,
    ChoiceAnswer,
    Option,
    StructAnswer,
    TableRollAnswer,
)
from rallymarshal.core.dice import DiceSum
from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.result import Encounter
from rallymarshal.games.death_rally.rules.setup import Car, RallyStageInput
from rallymarshal.games.death_rally.rules.tables import EncounterRow, Rules

NO_ENCOUNTER = "none"

_ENCOUNTER_NAMES_TYPE = StructAnswer(dict[str, str])
_CUSTOM_ENCOUNTER_TYPE = StructAnswer(EncounterRow, lambda row: row.name)


def get_encounter_rows(rules: Rules) -> dict[str, EncounterRow]:
    """Return the rows by name. Duplicate names, possible in imported tables, get a number."""
    rows: dict[str, EncounterRow] = {}
    for row in rules.encounters:
        names = (row.name if n == 1 else f"{row.name} ({n})" for n in count(1))
        name = next(name for name in names if name not in rows and name != NO_ENCOUNTER)
        rows[name] = row if name == row.name else replace(row, name=name)
    return rows


def compute_check_modifiers(rules: Rules, prestige: int, *, is_leader: bool) -> tuple[Term, ...]:
    check = rules.encounter_check
    return (
        Term(max(prestige // check.prestige_per_point, 0), "prestige"),
        Term(check.leader if is_leader else 0, "leader"),
    )


def sum_crew_prestige(stage_input: RallyStageInput, car: Car) -> int:
    return sum(
        stage_input.balances.get(ledger.get_prestige_account(character_id), 0)
        for character_id in car.crew
    )


def compute_check_terms(
    stage_input: RallyStageInput, car: Car, starts: Mapping[int, int]
) -> tuple[Term, ...]:
    """Return the check's modifiers. The leader's applies only after a non-void stage."""
    completed_stages = (
        stage_input.previous.completed if stage_input.previous else stage_input.number > 1
    )
    is_leader = bool(completed_stages) and starts[car.id] == min(starts.values())
    return compute_check_modifiers(
        stage_input.rules, sum_crew_prestige(stage_input, car), is_leader=is_leader
    )


def _create_check_roll(target_roll: int) -> TableRollAnswer:
    return TableRollAnswer(
        TWO_D6.dice, lambda roll: "Encounter" if roll >= target_roll else "Clear"
    )


def request_encounter_checks(
    stage_input: RallyStageInput,
    cars: Collection[Car],
    starts: Mapping[int, int],
    context: RuleContext,
) -> tuple[dict[int, Explanation], dict[int, str]]:
    """Return the explanation of each check and the name of each rolled encounter, by car."""
    rules, rows = stage_input.rules, list(get_encounter_rows(stage_input.rules).values())
    table = TableRollAnswer(
        DiceSum.from_notation(rules.encounter_dice), lambda roll: find_range_row(rows, roll).name
    )
    checks, rolled_names = {}, {}
    for car in cars if rules.switches.encounters else ():
        name = stage_input.entrants[car.id].name
        terms = compute_check_terms(stage_input, car, starts)
        target_roll = rules.encounter_check.target - sum(term.amount for term in terms)
        if target_roll > TWO_D6.dice.maximum:
            continue
        # Once the encounters are frozen, a correction requires no new checks.
        is_frozen = context.has_answer(answer_keys.ENCOUNTERS)
        key, prompt = answer_keys.get_encounter_key(car.id, "check"), f"Encounter check for {name}"
        roll = context.request_answer(
            key, _create_check_roll(target_roll), prompt, entrant=car.id, optional=is_frozen
        )
        if roll is None:
            continue
        checks[car.id] = rules.build_explanation(
            "encounter_check", "Encounter check", Term(roll, "rolled"), *terms
        )
        if checks[car.id].total >= rules.encounter_check.target:
            key, prompt = (
                answer_keys.get_encounter_key(car.id, "table"),
                f"Encounter table for {name}",
            )
            roll = context.request_answer(
                key, table, prompt, entrant=car.id, optional=is_frozen, reveals_secret=True
            )
            if roll is not None:
                rolled_names[car.id] = table.describe_roll(roll)
            elif is_frozen:
                context.conflicts.append(f"{name} would have had an encounter")
    return checks, rolled_names


def resolve_encounters(
    stage_input: RallyStageInput,
    cars: Collection[Car],
    rolled_names: Mapping[int, str],
    context: RuleContext,
    *,
    has_occurred: bool,
) -> dict[int, EncounterRow]:
    """Return each car's encounter: custom, revealed, forced, frozen or rolled, by precedence."""
    rows = get_encounter_rows(stage_input.rules)
    choice = ChoiceAnswer((Option(NO_ENCOUNTER, "None"), *(Option(name, name) for name in rows)))
    computed_names = {str(car): name for car, name in rolled_names.items()}
    frozen_names = context.freeze_value(
        answer_keys.ENCOUNTERS,
        _ENCOUNTER_NAMES_TYPE,
        "The stage's encounters",
        computed_names,
        has_occurred=has_occurred,
    )
    context.conflicts += [
        f"{stage_input.entrants[int(car)].name} would not have started, "
        f"nor met its encounter ({name})"
        for car, name in frozen_names.items()
        if all(int(car) != starter.id for starter in cars)
    ]
    car_rows = {}
    for car in cars:
        name = stage_input.entrants[car.id].name
        default_name = frozen_names.get(str(car.id), NO_ENCOUNTER)
        if default_name != rolled_names.get(car.id, NO_ENCOUNTER):
            context.conflicts.append(
                f"By the dice, {name}'s encounter is {rolled_names.get(car.id, NO_ENCOUNTER)}"
            )
        key, prompt = (
            answer_keys.get_encounter_key(car.id, "own"),
            f"The referee's encounter for {name}",
        )
        custom_row = context.request_answer(
            key, _CUSTOM_ENCOUNTER_TYPE, prompt, optional=True, entrant=car.id
        )
        # The public view is evaluated from the revealed name alone.
        revealed_name = context.request_answer(
            answer_keys.get_encounter_key(car.id, "shown"),
            ChoiceAnswer((Option(custom_row.name, custom_row.name),)) if custom_row else choice,
            f"Reveal the encounter of {name}",
            optional=True,
            entrant=car.id,
            audience=Audience.PLAYERS,
        )
        key = answer_keys.get_encounter_key(car.id, "forced")
        final_name = context.get_overridable_value(
            key, choice, f"Encounter for {name}", default_name, entrant=car.id
        )
        if (
            revealed_name
            and not custom_row
            and revealed_name != final_name
            and context.has_answer(answer_keys.get_encounter_key(car.id, "forced"))
        ):
            context.conflicts.append(
                f"{name}'s encounter was revealed as {revealed_name}, and stays so"
            )
        if revealed_name and not custom_row and revealed_name != final_name:
            context.notices.append(
                f"{name}'s encounter was revealed as {revealed_name}. E sets another."
            )
        if row := custom_row or rows.get(revealed_name or final_name):
            car_rows[car.id] = row
    return car_rows


def reveal_encounter(
    stage_input: RallyStageInput,
    car: int,
    row: EncounterRow,
    context: RuleContext,
    *,
    has_started: bool,
) -> Encounter:
    """Return the encounter for `row`, revealing it if `has_started` and it isn't secret."""
    key = answer_keys.get_encounter_key(car, "shown")
    if has_started and not row.secret and not context.has_answer(key):
        context.new_frozen_values[key] = row.name
    is_revealed = context.has_answer(key) or key in context.new_frozen_values
    if is_revealed:
        custom_key = answer_keys.get_encounter_key(car, "own")
        context.questions[custom_key] = replace(
            context.questions[custom_key], audience=Audience.PLAYERS
        )
    text = f"{stage_input.entrants[car].name} meets an encounter: {row.name}"
    context.add_message(text, public=is_revealed, headline=True)
    return Encounter(row, is_revealed)
