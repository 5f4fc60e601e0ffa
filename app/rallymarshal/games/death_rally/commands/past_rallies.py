"""Importing a rally as stage times, and resuming it."""

from collections.abc import Mapping
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from rallymarshal.campaign import event_index, log
from rallymarshal.campaign.events import lifecycle, prizes
from rallymarshal.campaign.game_adapter import PendingItem
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import entrants, teams
from rallymarshal.campaign.rules import seeds
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.answers import AnswerInput, store_answers
from rallymarshal.campaign.stages.commands import close_stage, open_stage
from rallymarshal.campaign.stages.state import (
    StoredStageInput,
    get_latest_stage_state,
    get_stage_state,
    load_stored_result,
)
from rallymarshal.core import name_generator
from rallymarshal.core.answer_types import CONFIRMATION
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId, TeamId
from rallymarshal.core.rule_context import Audience, Question
from rallymarshal.core.text import clean_name, format_count, join_names, normalize_name
from rallymarshal.games.death_rally.commands import (
    new_teams,
    rallies,
    roster,
    settlements,
    vehicle_validation,
)
from rallymarshal.games.death_rally.rules import answer_keys, imported_times, skills
from rallymarshal.games.death_rally.rules.result import Step
from rallymarshal.games.death_rally.rules.settlement import Settlement
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.encoding import pack_value, unpack_value
from rallymarshal.storage.rows import Answer, Entrant, Event, EventState, Stage, Team, Vehicle


class MissingDetail(StrEnum):
    """A value that an imported entrant lacks. Each value is its display text."""

    TEAM = "a team"
    HC = "an HC"
    DRIVER = "a driver"


class EntrantDetails(Struct, frozen=True):
    """The values that the referee supplies so that an imported car can race."""

    team: str
    hc: int
    driver_level: int | None = 0


def add_imported_stage(
    db: Database, *, event_id: EventId, times: Mapping[int, int | str], penalties: Mapping[int, int]
) -> None:
    """Add the next stage and close it. `times` and `penalties` are keyed by entrant id."""
    stage_id = open_stage(db, event_id=event_id)
    import_question = Question(
        imported_times.KEY,
        CONFIRMATION,
        imported_times.PROMPT,
        Step.CLOSE,
        audience=Audience.PLAYERS,
    )
    store_answers(db, stage_id, [AnswerInput(import_question, True)])
    questions = get_stage_state(db, stage_id).context.questions
    answers = [
        AnswerInput(questions[answer_keys.get_stage_time_key(car)], time)
        for car, time in times.items()
    ]
    answers += [
        AnswerInput(questions[imported_times.get_penalty_key(c)], t) for c, t in penalties.items()
    ]
    store_answers(db, stage_id, answers)
    close_stage(db, stage_id=stage_id)


def is_imported_rally(db: Database, event_id: EventId) -> bool:
    first_stage = db.find_last_row(Stage.Filter(event_id=event_id, number=1))
    return (
        first_stage is not None
        and db.find_last_row(Answer.Filter(stage_id=first_stage.id, key=imported_times.KEY))
        is not None
    )


def settle_without_payout(db: Database, *, event_id: EventId) -> None:
    """Settle with no postings, since the ledger already includes the rally's payments."""
    event = db.get_row(Event, event_id)
    if event.state is EventState.SETTLED:
        raise ValidationError(f"{event.name} is already settled.")
    log.write_log_entry(db, f"Close {event.name}, which was already paid", event_id=event_id)
    if event.state is EventState.OPEN:
        lifecycle.end_event(db, event_id=event_id)
    if prizes.get_prizes(db, event_id):  # A later correction would otherwise pay them.
        prizes.set_prizes(db, event_id=event_id, prizes=())
    lifecycle.record_positions(db, event)
    computed_settlement = settlements.compute_settlement(db, event_id)[0]
    empty_settlement = Settlement(
        0, computed_settlement.finishers, computed_settlement.finances, {}, {}
    )
    postings.post_action(db, lifecycle.SETTLEMENT_KIND, [], event=event, detail=empty_settlement)
    db.update_row(event, state=EventState.SETTLED)


def list_missing_details(db: Database, entrant: Entrant) -> list[MissingDetail]:
    """Return what `entrant` requires before it can start a stage."""
    if entrant.vehicle_id is None:
        return list(MissingDetail)
    vehicle = db.get_row(Vehicle, entrant.vehicle_id)
    has_driver = vehicle.driver_id in {
        c.id for c in roster.get_available_characters(db, (vehicle.team_id,))
    }
    return [MissingDetail.HC] * (vehicle.hc is None) + [MissingDetail.DRIVER] * (not has_driver)


def find_incomplete_entrants(db: Database, event_id: EventId) -> dict[Entrant, list[MissingDetail]]:
    active_entrants = db.find_rows(Entrant.Filter(event_id=event_id, withdrawn=False))
    return {
        entrant: missing_details
        for entrant in active_entrants
        if (missing_details := list_missing_details(db, entrant))
    }


def list_pending_entrants(db: Database) -> list[PendingItem]:
    return [
        PendingItem(
            "unready",
            f"{entrant.name} needs {join_names(missing_details)} (Event ▸ Resume imported rally)",
            entrant.team_id,
        )
        for event in db.find_rows(Event.Filter(state=EventState.OPEN, game=Rules.game))
        if is_imported_rally(db, event.id)
        for entrant, missing_details in find_incomplete_entrants(db, event.id).items()
        if missing_details != [MissingDetail.DRIVER]  # An empty seat has its own pending item.
    ]


def resume_rally(
    db: Database, *, event_id: EventId, stage_count: int, cars: Mapping[int, EntrantDetails]
) -> None:
    """Reopen the rally with `stage_count` stages, and apply the details in `cars` by entrant id."""
    event = db.get_row(Event, event_id)
    if event.state is EventState.SETTLED:
        raise ValidationError(f"{event.name} is settled, so it can't be resumed.")
    closed_stages = [
        stage for stage in db.find_rows(Stage.Filter(event_id=event_id)) if stage.result is not None
    ]
    if stage_count <= len(closed_stages):
        raise ValidationError(
            f"The rally has {format_count(len(closed_stages), 'closed stage')}, "
            f"so enter at least {len(closed_stages) + 1}."
        )
    log.write_log_entry(db, f"Resume {event.name}", event_id=event_id)
    terms = rallies.get_rally_terms(event)
    old_stage_count = len(terms.plan.stages)
    resized_plan = rallies.resize_plan(terms.plan, stage_count)
    plans = tuple(
        s if n < old_stage_count else replace(s, name="") for n, s in enumerate(resized_plan.stages)
    )
    event = lifecycle.set_terms(db, event, replace(terms, plan=replace(resized_plan, stages=plans)))
    db.update_row(event, state=EventState.OPEN)
    if stage_count != old_stage_count:
        stage_state = get_latest_stage_state(db, event_id)
        if stage_state and stage_state.context.locked:
            raise ValidationError(
                "Close the stage that is under way before changing the rally's length."
            )
        for stage in closed_stages:
            _update_stage_count(db, stage, stage_count)
    for entrant_id, details in cars.items():
        _complete_entrant(db, db.get_row(Entrant, entrant_id), details)
    for entrant_info in entrants.get_entrant_infos(db, event_id).values():
        for other in event_index.find_unsettled_events(db):
            can_conflict = (
                other.id != event_id and other.game == Rules.game and entrant_info.team_id
            )
            if can_conflict and db.find_last_row(
                Entrant.Filter(event_id=other.id, team_id=entrant_info.team_id)
            ):
                raise ValidationError(
                    f"{entrant_info.team} is still in {other.name}. Settle that first."
                )


def assign_teamless_cars(db: Database) -> None:
    """Assign each teamless entrant of an unsettled rally to the only vehicle with its name."""
    vehicles = [
        v for team in teams.get_active_teams(db) for v in teams.get_team_vehicles(db, team.id)
    ]
    for event in (
        event for event in event_index.find_unsettled_events(db) if event.game == Rules.game
    ):
        for entrant in db.find_rows(Entrant.Filter(event_id=event.id, vehicle_id=None)):
            matches = [
                v for v in vehicles if normalize_name(v.name) == normalize_name(entrant.name)
            ]
            other = roster.find_unsettled_rally(db, matches[0].team_id) if matches else None
            has_conflict = (
                other and other != event and EventState.OPEN in (event.state, other.state)
            )
            if len(matches) == 1 and not has_conflict:
                db.update_row(entrant, team_id=matches[0].team_id, vehicle_id=matches[0].id)
        # Renumber the teamless entrants, since new teams may now use their numbers.
        first_number = max((team.number for team in db.find_rows(Team)), default=0) + 1
        for number, entrant in enumerate(
            db.find_rows(Entrant.Filter(event_id=event.id, team_id=None)), first_number
        ):
            db.update_row(entrant, number=number)


def get_or_create_team(db: Database, name: str) -> Team:
    """Return the team called `name`, ignoring case. Create it if there is none."""
    normalized_name = normalize_name(clean_name(name, "team"))
    existing_team = next(
        (team for team in db.find_rows(Team) if normalize_name(team.name) == normalized_name), None
    )
    return existing_team or teams.create_team(db, name=name)


def get_or_create_vehicle(db: Database, team_id: TeamId, name: str) -> Vehicle:
    """Return the team's vehicle called `name`, ignoring case. Create it if there is none."""
    normalized_name = normalize_name(name)
    existing_vehicle = next(
        (
            v
            for v in teams.get_team_vehicles(db, team_id)
            if normalize_name(v.name) == normalized_name
        ),
        None,
    )
    return existing_vehicle or db.insert_row(
        vehicle_validation.validate_vehicle(db, Vehicle(team_id=team_id, name=name))
    )


def _update_stage_count(db: Database, stage: Stage, stage_count: int) -> None:
    """Rewrite a closed stage's `stage_count`. A stale one could end the rally on a correction."""
    stage_input = unpack_value(stage.stage_input, StoredStageInput)
    assert isinstance(stage_input.setup, dict)
    result, published = (load_stored_result(db, stage, published=p) for p in (False, True))
    db.update_row(
        stage,
        stage_input=pack_value(
            replace(stage_input, setup=stage_input.setup | {"stage_count": stage_count})
        ),
        result=pack_value(replace(result, stage_count=stage_count)),
        published_result=pack_value(replace(published, stage_count=stage_count)),
    )


def _complete_entrant(db: Database, entrant: Entrant, details: EntrantDetails) -> None:
    if entrant.vehicle_id is None:
        vehicle = get_or_create_vehicle(db, get_or_create_team(db, details.team).id, entrant.name)
        db.update_row(entrant, team_id=vehicle.team_id, vehicle_id=vehicle.id)
    else:
        vehicle = db.get_row(Vehicle, entrant.vehicle_id)
    vehicle_validation.validate_vehicle(db, replace(vehicle, hc=details.hc))
    vehicle = db.update_row(vehicle, hc=details.hc)
    if list_missing_details(db, db.get_row(Entrant, entrant.id)):
        points = skills.get_level_points(get_active_rules(db, Rules), details.driver_level)
        rng = seeds.create_campaign_rng(db, "driver", entrant.id)
        driver = new_teams.add_character(
            db,
            team_id=vehicle.team_id,
            name=name_generator.generate_person_name(rng, new_teams.get_used_character_names(db)),
            points={skills.get_driving_skill(vehicle.kind, vehicle.design.is_reversed): points},
        )
        db.update_row(vehicle, driver_id=driver)
