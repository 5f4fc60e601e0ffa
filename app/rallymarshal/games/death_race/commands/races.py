"""Commands that start a Death Race, lay its sections and record the referee's actions."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.events import eligibility, lifecycle
from rallymarshal.campaign.events.eligibility import RacerId
from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.commands import (
    answer_open_questions,
    close_stage,
    create_step_chooser,
    open_stage,
    record_action,
    submit_answers,
)
from rallymarshal.campaign.stages.state import get_latest_result, get_stage_state
from rallymarshal.core.answer_types import IntegerAnswer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.core.money import format_money
from rallymarshal.core.rule_context import Question
from rallymarshal.core.text import clean_name, clean_text
from rallymarshal.games.death_race.rules import answer_keys, setup
from rallymarshal.games.death_race.rules.formatting import describe_action
from rallymarshal.games.death_race.rules.game import DEATH_RACE
from rallymarshal.games.death_race.rules.result import KillMethod, RaceResult
from rallymarshal.games.death_race.rules.setup import AnyRaceAction, Starter, Step, Terms
from rallymarshal.games.death_race.rules.tables import (
    MAX_DOLLARS,
    MAX_GROUP_SIZE,
    MAX_SECTIONS,
    MAX_SKILL,
    RoadEvent,
    Rules,
)
from rallymarshal.storage.database import Database

MIN_RACERS, MAX_RACERS = 2, 200
OFFICIAL = RoadEvent("Official")


def start_race(
    db: Database,
    *,
    starters: Sequence[tuple[EventEntry, Starter]],
    name: str = "",
    length: int | None = None,
    is_prerolled: bool = False,
    quiet_roads: bool | None = None,
) -> EventId:
    """Create the event, open its only stage and return the event id.

    `length` defaults to the rules' `usual_length`. If `is_prerolled`, every section is rolled
    before the first is laid. `quiet_roads` defaults to the switch of that name.
    """
    track = get_active_rules(db, Rules).track
    length = track.usual_length if length is None else length
    if not track.opening_straights <= length <= MAX_SECTIONS:
        raise ValidationError(
            f"A race is {track.opening_straights} to {MAX_SECTIONS} sections long, not {length}."
        )
    entries = [entry for entry, _ in starters]
    entries = eligibility.validate_entries(db, entries, min_count=MIN_RACERS, max_count=MAX_RACERS)
    for entry, (_, starter) in zip(entries, starters, strict=True):
        if starter.skill is not None and not 1 <= starter.skill <= MAX_SKILL:
            raise ValidationError(
                f"{entry.name} needs a drive skill of 1 to {MAX_SKILL}, not {starter.skill}."
            )
        if not 0 <= starter.bounty <= MAX_DOLLARS:
            raise ValidationError(
                f"The bounty on {entry.name} must be $0 to {format_money(MAX_DOLLARS)}, "
                f"not {format_money(starter.bounty)}."
            )
    name = name.strip() or DEATH_RACE.title
    event, entrant_ids = lifecycle.create_event(db, game=Rules.game, name=name, entries=entries)
    starters_by_id: dict[int, Starter] = {
        racer: starter for racer, (_, starter) in zip(entrant_ids, starters, strict=True)
    }
    lifecycle.set_terms(db, event, Terms(length, is_prerolled, starters_by_id, quiet_roads))
    open_stage(db, event_id=event.id)
    return event.id


def find_last_skill(db: Database, racer: RacerId) -> int | None:
    """Return the drive skill that was last entered or rolled for `racer`, or None if none was."""
    for event, entrant_id in eligibility.iter_past_entries(db, racer, Rules.game):
        race: RaceResult | None = get_latest_result(db, event.id)
        car = race.pieces.get(answer_keys.build_racer_key(entrant_id)) if race else None
        if car and car.skill:
            return car.skill
    return None


def lay_section(
    db: Database, *, stage_id: StageId, roll: bool = True, moved_on: bool = False
) -> None:
    """Lay the next section and trigger the planted events on it that are `in_view`.

    If `roll`, unanswered dice are rolled. If `moved_on`, the racers on the rearmost section advance
    one section first, instead of being left behind.
    """
    previous_result = _get_race_result(db, stage_id)
    number = previous_result.laid_count + 1
    if previous_result.end_reason or number > previous_result.length:
        raise ValidationError(f"Section {number} can't be laid: the road or the race has ended.")
    log.set_undo_label(db, f"Lay section {number}")
    for racer in previous_result.at_risk if moved_on else ():
        record_race_action(
            db,
            stage_id=stage_id,
            action=setup.Move(answer_keys.build_racer_key(racer), previous_result.rearmost + 1),
        )
    if roll:
        answer_open_questions(db, stage_id=stage_id, choose=partial(_choose_road_answer, number))
    else:
        submit_answers(db, stage_id=stage_id, values={answer_keys.build_lay_key(number): True})
    for planted_event in previous_result.planted_events:
        if planted_event.section == number and planted_event.road_event.in_view:
            trigger_event(db, stage_id=stage_id, plant_id=planted_event.id)
            if roll:
                _roll_step(db, stage_id, Step.NEWCOMERS)


def record_race_action(db: Database, *, stage_id: StageId, action: AnyRaceAction) -> None:
    """Record `action` at the current sequence index. Only planting and unplanting are private."""
    race = _get_race_result(db, stage_id)
    if isinstance(action, setup.Hit | setup.LoseControl):
        action = replace(action, advances=True)
    elif isinstance(action, setup.SpawnPieces):
        actions = get_stage_state(db, stage_id).context.actions
        last_spawn_number = max(
            (
                recorded.spawn_number
                for recorded in actions
                if isinstance(recorded, setup.SpawnPieces)
            ),
            default=0,
        )
        action = replace(action, spawn_number=last_spawn_number + 1)
    record_action(
        db,
        stage_id=stage_id,
        action=replace(action, sequence_index=race.sequence_index),
        text=describe_action(race, action),
        public=not isinstance(action, setup.PlantEvent | setup.UnplantEvent),
    )


def hit_official(
    db: Database, *, stage_id: StageId, method: KillMethod, attacker_id: str = ""
) -> None:
    """Spawn an official and record their death, since officials have no piece until hit."""
    log.set_undo_label(db, "Enter an official's death")
    previous_result = _get_race_result(db, stage_id)
    section = (
        previous_result.pieces[attacker_id].section
        if attacker_id in previous_result.pieces
        else previous_result.laid_count
    )
    record_race_action(
        db,
        stage_id=stage_id,
        action=setup.SpawnPieces(max(section, previous_result.rearmost), OFFICIAL, False),
    )
    _roll_step(db, stage_id, Step.NEWCOMERS)
    (official,) = _get_race_result(db, stage_id).pieces.keys() - previous_result.pieces.keys()
    record_race_action(db, stage_id=stage_id, action=setup.Hit(official, method, attacker_id))


def plant_event(
    db: Database, *, stage_id: StageId, section: int, road_event: RoadEvent, note: str = ""
) -> None:
    """Plant `road_event` on `section`. It triggers at once if `in_view` and the section is laid."""
    IntegerAnswer(0, MAX_GROUP_SIZE).validate_value(road_event.count)
    road_event, race = (
        replace(road_event, name=clean_name(road_event.name, "event")),
        _get_race_result(db, stage_id),
    )
    plant_id = max((planted_event.id for planted_event in race.planted_events), default=0) + 1
    record_race_action(
        db,
        stage_id=stage_id,
        action=setup.PlantEvent(plant_id, section, road_event, clean_text(note)),
    )
    if road_event.in_view and section <= race.laid_count:
        trigger_event(db, stage_id=stage_id, plant_id=plant_id)


def trigger_event(db: Database, *, stage_id: StageId, plant_id: int) -> None:
    """Spawn the pieces of the planted event `plant_id`, and remove it from the planted events."""
    planted_event = next(
        (p for p in _get_race_result(db, stage_id).planted_events if p.id == plant_id), None
    )
    if planted_event is None:
        raise ValidationError(f"There is no planted event with id {plant_id}.")
    record_race_action(
        db,
        stage_id=stage_id,
        action=setup.SpawnPieces(planted_event.section, planted_event.road_event),
    )
    record_race_action(db, stage_id=stage_id, action=setup.UnplantEvent(plant_id))


def stop_race(db: Database, *, stage_id: StageId) -> None:
    """Close the race with its current scores, rolling any unanswered age or drive skill."""
    if not _get_race_result(db, stage_id).end_reason:
        record_race_action(db, stage_id=stage_id, action=setup.RedFlag())
    for step in (Step.RACERS, Step.ROAD, Step.NEWCOMERS):
        _roll_step(db, stage_id, step)
    close_stage(db, stage_id=stage_id)


def _choose_road_answer(number: int, race: RaceResult, question: Question) -> object | None:
    """Roll the road's dice and confirm section `number`, but answer nothing once it is laid."""
    if question.key == answer_keys.build_lay_key(number):
        return True
    return create_step_chooser(Step.ROAD)(race, question) if race.laid_count < number else None


def _get_race_result(db: Database, stage_id: StageId) -> RaceResult:
    result: RaceResult = get_stage_state(db, stage_id).result
    return result


def _roll_step(db: Database, stage_id: StageId, step: Step) -> None:
    answer_open_questions(db, stage_id=stage_id, choose=create_step_chooser(step))
