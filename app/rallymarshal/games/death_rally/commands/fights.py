"""Commands that record fight results and edit the fight plan."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from rallymarshal.campaign.ledger.postings import get_balance, get_balances
from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.campaign.stages.snapshots import adjust_input_balances
from rallymarshal.campaign.stages.state import get_answers, get_latest_stage_state, get_stage_state
from rallymarshal.car_wars.vehicles import FACES, get_armor_part_name
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, StageId
from rallymarshal.core.ledger import OwnerType, Posting
from rallymarshal.games.death_rally.commands import roster
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules import answer_keys, tracked_results, vehicle_state
from rallymarshal.games.death_rally.rules.accounts import get_wounds_account
from rallymarshal.games.death_rally.rules.overtakes import FightPlan
from rallymarshal.games.death_rally.rules.result import (
    Escape,
    Fate,
    FightState,
    Kill,
    Outcome,
    StageResult,
)
from rallymarshal.games.death_rally.rules.tracked_results import TrackedResult
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Entrant, Vehicle


def get_entered_outcome(db: Database, stage_id: StageId, fight_id: str, car: int) -> Outcome:
    """Return the outcome as entered, before other cars' kills mark `car` as wrecked."""
    question = get_stage_state(db, stage_id).context.questions.get(
        answer_keys.get_result_key(fight_id, car)
    )
    if question is None:
        raise ValidationError("That car isn't in this fight.")
    outcome: Outcome = question.value or question.default
    return outcome


def update_outcome(
    db: Database, *, stage_id: StageId, fight_id: str, car: int, **changes: object
) -> None:
    outcome = replace(get_entered_outcome(db, stage_id, fight_id, car), **changes)
    submit_answers(
        db, stage_id=stage_id, values={answer_keys.get_result_key(fight_id, car): outcome}
    )


def toggle_wrecked(db: Database, *, stage_id: StageId, fight_id: str, car: int) -> None:
    """Toggle whether `car` is wrecked, and remove any kill that has it as the victim."""
    card = _get_fight_card(db, stage_id, fight_id)
    if car not in card.outcomes:
        raise ValidationError("That car isn't in a fight that is being played.")
    wrecked = not card.outcomes[car].wrecked
    update_outcome(
        db,
        stage_id=stage_id,
        fight_id=fight_id,
        car=car,
        wrecked=wrecked,
        abandoned=False,
        surrendered=False,
        has_no_killer=False,
    )
    for other, outcome in card.outcomes.items():
        remaining_kills = tuple(kill for kill in outcome.kills if kill.victim != car)
        if remaining_kills != outcome.kills:
            update_outcome(
                db, stage_id=stage_id, fight_id=fight_id, car=other, kills=remaining_kills
            )


def toggle_got_away(db: Database, *, stage_id: StageId, fight_id: str, car: int) -> None:
    """Toggle whether `car` got away. Its record sheet decides whether it was armed."""
    has_stayed = get_entered_outcome(db, stage_id, fight_id, car).got_away is Escape.NO
    escape = _get_escape(db, car) if has_stayed else Escape.NO
    update_outcome(db, stage_id=stage_id, fight_id=fight_id, car=car, got_away=escape)


def _get_escape(db: Database, car: int) -> Escape:
    vehicle = db.get_row(Vehicle, db.get_row(Entrant, car).vehicle_id or 0)
    balances = get_balances(db, OwnerType.VEHICLE, (vehicle.id,))
    is_unarmed = vehicle_state.is_unarmed(vehicle.id, vehicle.design, balances)
    return Escape.UNARMED if is_unarmed else Escape.ARMED


def _update_escape(db: Database, stage_id: StageId, car: int) -> None:
    """Mark the getaway of `car` from its current fight as unarmed, if it has no weapon left.

    A finished tracked fight is exempt, since it recorded the weapons at the time of the getaway.
    """
    cards = [card for card in _get_stage_result(db, stage_id).fights if car in card.outcomes]
    card = next((card for card in cards if not card.done), cards[-1] if cards else None)
    is_fined = card is not None and card.outcomes[car].got_away is Escape.ARMED
    tracked = get_tracked_results(db, stage_id).get(card.fight.id) if card and is_fined else None
    if tracked and tracked.is_finished:
        return
    if card and is_fined and _get_escape(db, car) is Escape.UNARMED:
        update_outcome(
            db, stage_id=stage_id, fight_id=card.fight.id, car=car, got_away=Escape.UNARMED
        )


def toggle_kill(
    db: Database, *, stage_id: StageId, fight_id: str, car: int, victim: int | None
) -> None:
    """Toggle the kill of entrant `victim`. None always adds a kill of an encounter's vehicle."""
    kills = get_entered_outcome(db, stage_id, fight_id, car).kills
    encounters = [
        _get_stage_result(db, stage_id).encounters[c]
        for c in _get_fight_card(db, stage_id, fight_id).encounters
    ]
    if victim is None and encounters and all(enemy.row.on_foot for enemy in encounters):
        raise ValidationError(
            "People on foot aren't kills. The encounter's card counts any that score."
        )
    remaining_kills = tuple(kill for kill in kills if victim is None or kill.victim != victim)
    kills = (*kills, Kill(victim)) if remaining_kills == kills else remaining_kills
    update_outcome(db, stage_id=stage_id, fight_id=fight_id, car=car, kills=kills)


def restart_fight(db: Database, *, stage_id: StageId, fight_id: str) -> None:
    restarts = _get_fight_card(db, stage_id, fight_id).restarts + 1
    submit_answers(
        db, stage_id=stage_id, values={answer_keys.get_result_key(fight_id, "restarts"): restarts}
    )


def set_fates(db: Database, *, stage_id: StageId, fates: Mapping[CharacterId, Fate]) -> None:
    current_fates = _get_stage_result(db, stage_id).fates
    changed_answers = {
        answer_keys.get_fate_key(character_id): fate
        for character_id, fate in fates.items()
        if current_fates.get(character_id, Fate.UNHURT) != fate
    }
    fatal_wounds = get_rally_rules(db).wounds.dead
    for character_id in fates:
        if changed_answers.get(answer_keys.get_fate_key(character_id)) is not Fate.INJURED:
            continue
        if get_balance(db, get_wounds_account(character_id)) + 1 >= fatal_wounds:
            name = db.get_row(Character, character_id).name
            raise ValidationError(
                f"One more wound kills {name}. Mark a death, or first heal the old wounds."
            )
    submit_answers(db, stage_id=stage_id, values=changed_answers)


def toggle_dead(db: Database, *, stage_id: StageId, seats: Sequence[CharacterId]) -> None:
    """Mark every character in `seats` as killed in combat, or as unhurt if all are dead."""
    current_fates = _get_stage_result(db, stage_id).fates
    fate = (
        Fate.UNHURT
        if all(current_fates.get(character_id, Fate.UNHURT).is_fatal for character_id in seats)
        else Fate.COMBAT
    )
    set_fates(db, stage_id=stage_id, fates=dict.fromkeys(seats, fate))


def update_outcome_and_fates(
    db: Database,
    /,
    *,
    stage_id: StageId,
    fight_id: str,
    car: int,
    fates: Mapping[CharacterId, Fate],
    **changes: object,
) -> None:
    set_fates(db, stage_id=stage_id, fates=fates)
    update_outcome(db, stage_id=stage_id, fight_id=fight_id, car=car, **changes)


def apply_damage_to_stage_input(
    db: Database, vehicle: Vehicle, postings: Sequence[Posting]
) -> None:
    """Add mid-stage damage to the stage input, so that hazards and mines use the reduced DP."""
    entrant = roster.find_vehicle_entrant(db, vehicle, open_only=True)
    stage_state = get_latest_stage_state(db, entrant.event_id) if entrant else None
    if entrant is None or stage_state is None or not stage_state.context.locked:
        return
    hit_parts = {hit.part for hit in stage_state.result.list_hits(entrant.id)}
    armor = set(map(get_armor_part_name, FACES))
    # Resolved hits must evaluate the same, so skip their parts, except for added armor damage.
    balance_changes = {
        posting.account: posting.amount
        for posting in postings
        if posting.account.detail not in hit_parts
        or (posting.account.detail in armor and posting.amount > 0)
    }
    adjust_input_balances(db, stage_state.stage, balance_changes, {})
    if not stage_state.closed:
        _update_escape(db, stage_state.stage.id, entrant.id)


def edit_fight_plan(
    db: Database, *, stage_id: StageId, edit: Callable[[FightPlan], FightPlan]
) -> None:
    question = get_stage_state(db, stage_id).context.questions.get(answer_keys.PLAN)
    if question is None:
        raise ValidationError("Fights are planned once every hazard is rolled.")
    plan = question.default if question.value is None else question.value
    submit_answers(db, stage_id=stage_id, values={answer_keys.PLAN: edit(plan)})


def reset_fight_plan(db: Database, *, stage_id: StageId) -> None:
    """Recompute the plan from times and rolls. Unchanged fights keep their results."""
    submit_answers(
        db, stage_id=stage_id, values={answer_keys.ENCOUNTERS: None, answer_keys.PLAN: None}
    )


def _get_stage_result(db: Database, stage_id: StageId) -> StageResult:
    result: StageResult = get_stage_state(db, stage_id).result
    return result


def _get_fight_card(db: Database, stage_id: StageId, fight_id: str) -> FightState:
    for card in _get_stage_result(db, stage_id).fights:
        if card.fight.id == fight_id:
            return card
    raise ValidationError("That fight is no longer planned.")


def get_tracked_results(db: Database, stage_id: StageId) -> dict[str, TrackedResult]:
    """Return the stage's tracked fights by fight id, in order of starting.

    Each has its event's id. `get_fight_terms(db, event_id).link` is the inverse.
    """
    answers = get_answers(db, stage_id)
    results = {
        fight_id: tracked_results.RESULT_TYPE.validate_value(
            answers[answer_keys.get_tracked_key(fight_id)].value
        )
        for fight_id in tracked_results.find_tracked_fight_ids(answers)
    }
    return dict(sorted(results.items(), key=lambda item: item[1].event_id))
