"""Sends the summary of a tracked fight to its rally stage."""

from collections.abc import Mapping

import msgspec
from msgspec.structs import replace

from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.campaign.stages.persistence import persist_stage_outcome
from rallymarshal.campaign.stages.state import get_answers, get_stage_state
from rallymarshal.car_wars.combat.summary import FightSummary, summarize_fight
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId
from rallymarshal.games.death_rally.commands import fights
from rallymarshal.games.death_rally.commands.tracked_fights import queries
from rallymarshal.games.death_rally.rules import answer_keys, fight_summaries
from rallymarshal.games.death_rally.rules.fight_game import FightLink, FightTerms
from rallymarshal.games.death_rally.rules.fights import PLAYED
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.tracked_results import CarLosses, TrackedResult
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Answer, AnswerSource


def is_linked(db: Database, link: FightLink, event_id: EventId) -> bool:
    tracked = fights.get_tracked_results(db, link.stage_id).get(link.fight_id)
    return tracked is not None and tracked.event_id == event_id


def is_unplanned(db: Database, link: FightLink) -> bool:
    """Return whether the stage has closed or dropped the fight. An awaited roll drops nothing."""
    stage_state = get_stage_state(db, link.stage_id)
    questions = stage_state.context.questions
    return stage_state.closed or (
        answer_keys.PLAN in questions
        and answer_keys.get_tracked_key(link.fight_id) not in questions
    )


def store_summary(
    db: Database, link: FightLink, result: TrackedResult | None, losses: Mapping[int, CarLosses]
) -> None:
    """Replace the fight's answers in its stage. A result of None removes the link."""
    stored = get_answers(db, link.stage_id)
    for key, value in (
        (answer_keys.get_tracked_key(link.fight_id), result),
        (answer_keys.get_losses_key(link.fight_id), losses),
    ):
        if key in stored:
            db.delete_rows(stored[key])
        if value:
            db.insert_row(
                Answer(
                    stage_id=link.stage_id,
                    key=key,
                    value=msgspec.to_builtins(value, str_keys=True),
                    source=AnswerSource.DERIVED,
                    public=value is result,
                )
            )
    persist_stage_outcome(db, link.stage_id)


def sync_stage_result(db: Database, event_id: EventId) -> None:
    """Make the stage hold the summary of the fight if it is over, and otherwise only the link.

    Raise ValidationError if that changes a summary on which later play depends.
    """
    live = queries.get_live_fight(db, event_id)
    terms, link = _include_joined_cars(live), live.terms.link
    if link is None or not is_linked(db, link, event_id):
        return
    summary = summarize_fight(live.fight) if live.is_over else None
    result, losses = TrackedResult(event_id), dict[int, CarLosses]()
    if summary:
        result = fight_summaries.build_tracked_result(event_id, terms, summary)
        losses = fight_summaries.build_car_losses(live.fight.rules, terms, summary)
    joined_cars = tuple(info.id for n, info in live.cars.items() if n not in live.terms.cars)
    result = replace(result, joined_cars=joined_cars)
    previous = fights.get_tracked_results(db, link.stage_id)[link.fight_id]
    stage_state = get_stage_state(db, link.stage_id)
    if (result, losses) != (previous, queries.get_tracked_losses(db, link.stage_id, link.fight_id)):
        _require_changeable(db, event_id, terms, link)
        store_summary(db, link, result, losses)
    if stage_state.closed:
        return
    done_key = answer_keys.get_done_key(link.fight_id)
    if done := stage_state.context.questions.get(done_key):
        if summary and not previous.is_finished and done.value is None:
            submit_answers(db, stage_id=link.stage_id, values={done_key: PLAYED})
        elif not summary and previous.is_finished:
            submit_answers(db, stage_id=link.stage_id, values={done_key: None})
    if summary:
        _submit_encounter_answers(db, terms, link, summary)


def _include_joined_cars(live: queries.LiveFight) -> FightTerms:
    """Return the terms as if the rally cars that joined had been in the fight from its start."""
    setup = live.terms.setup
    joined = tuple(each for each in live.fight.state.joined if each.id in live.cars)
    return replace(
        live.terms, setup=replace(setup, combatants=setup.combatants + joined), cars=live.cars
    )


def _require_changeable(
    db: Database, event_id: EventId, terms: FightTerms, link: FightLink
) -> None:
    stage_state = get_stage_state(db, link.stage_id)
    if stage_state.closed:
        raise ValidationError(
            f"This changes the fight's result, and stage {stage_state.stage.number} is closed. "
            "Replay from that stage first, or post an adjustment."
        )
    tracked_results = fights.get_tracked_results(db, link.stage_id)
    cars = {info.id for info in terms.cars.values()}
    cars.update(tracked_results[link.fight_id].joined_cars)
    for tracked in tracked_results.values():
        for info in queries.get_live_fight(db, tracked.event_id).cars.values():
            if tracked.event_id > event_id and info.id in cars:
                raise ValidationError(
                    f"This changes the fight's result, and {info.name} has started a later fight "
                    "with that damage. Correct the garage instead."
                )


def _submit_encounter_answers(
    db: Database, terms: FightTerms, link: FightLink, summary: FightSummary
) -> None:
    """Submit each encounter's tallies, and its ending if it has no fight card to propose one."""
    for car in dict.fromkeys(terms.encounters.values()):
        result: StageResult = get_stage_state(db, link.stage_id).result
        encounter = result.encounters.get(car)
        if encounter and encounter.fight is None and encounter.ending is None:
            outcome = fights.get_tracked_results(db, link.stage_id)[link.fight_id].outcomes[car]
            if ending := next(
                (e for e in encounter.row.endings if e.stops == outcome.wrecked), None
            ):
                values: dict[str, object] = {answer_keys.get_ending_key(car): ending.name}
                submit_answers(db, stage_id=link.stage_id, values=values)
        stage_state = get_stage_state(db, link.stage_id)
        if encounter := stage_state.result.encounters.get(car):
            questions = stage_state.context.questions
            tallies = fight_summaries.count_tallies(terms, summary, car, encounter.effects)
            values = {
                k: v for k, v in tallies.items() if k in questions and questions[k].value != v
            }
            submit_answers(db, stage_id=link.stage_id, values=values)
