"""Automatic actions of referee-run teams during interactive play."""

from collections.abc import Collection, Sequence

from rallymarshal.campaign.events.autoplay import create_default_chooser
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages import persistence
from rallymarshal.campaign.stages.answers import AnswerInput, store_answers
from rallymarshal.campaign.stages.commands import answer_open_questions
from rallymarshal.campaign.stages.state import StageState, get_stage_state
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.ids import EventId, StageId, TeamId, VehicleId
from rallymarshal.core.rule_context import Question
from rallymarshal.games.death_rally.commands import auto_maintenance, new_teams, rallies
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.event_tables import EventPlan
from rallymarshal.games.death_rally.rules.fights import BY_DICE
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import AnswerSource, Entrant, Team, Vehicle

_STYLE_ORDER = ("balanced", "reckless", "cautious")


def add_referee_team(db: Database, *, kind: VehicleKind = VehicleKind.CAR) -> TeamId:
    """Generate a team with the campaign's least used style, and return its id."""
    used_styles = [team.style for team in teams.get_active_teams(db)]
    style = min(_STYLE_ORDER, key=used_styles.count)
    return new_teams.add_sample_team(db, kind=kind, style=style)


def prepare_and_start_rally(
    db: Database,
    *,
    plan: EventPlan,
    vehicle_ids: Sequence[VehicleId],
    name: str = "",
    override: str = "",
) -> EventId:
    """Run referee-run teams' hiring, repairs and clone orders, then start the rally.

    The order matters, because hiring and clone orders are restricted during a rally.
    """
    for team_id in dict.fromkeys(db.get_row(Vehicle, vehicle).team_id for vehicle in vehicle_ids):
        auto_maintenance.prepare_for_rally(db, team_id)
    db.command.label = ""  # Let start_rally set the undo label.
    return rallies.start_rally(db, plan=plan, vehicle_ids=vehicle_ids, name=name, override=override)


def submit_auto_answers(db: Database, stage_id: StageId, answered_keys: Collection[str]) -> None:
    stage_state = get_stage_state(db, stage_id)
    result: StageResult = stage_state.result
    if stage_state.closed or result.conditions is None:
        return
    if not result.revealed:
        _choose_speeds(db, stage_state, _get_referee_car_ids(db, stage_state))
    for card in result.fights:
        done_key = answer_keys.get_done_key(card.fight.id)
        is_resolved_by_dice = (
            done_key in answered_keys and stage_state.context.questions[done_key].value == BY_DICE
        )
        if is_resolved_by_dice and _get_referee_car_ids(db, stage_state) >= set(card.fight.cars):
            _roll_fight(db, stage_state, card.fight.id, card.encounters)


def _get_referee_car_ids(db: Database, stage_state: StageState) -> set[int]:
    referee_team_ids = {team.id for team in db.find_rows(Team) if team.style}
    return {
        e.id
        for e in db.find_rows(Entrant.Filter(event_id=stage_state.event.id))
        if e.team_id in referee_team_ids
    }


def _choose_speeds(db: Database, stage_state: StageState, cars: Collection[int]) -> None:
    """Choose speeds for `cars`, again if the conditions change. Typed speeds are kept."""
    if not cars:
        return
    choose_answer, answers = create_default_chooser(db, stage_state.stage), []
    for key in map(answer_keys.get_speed_key, sorted(cars)):
        question, stored_answer = (
            stage_state.context.questions.get(key),
            stage_state.answers.get(key),
        )
        if question and (stored_answer is None or stored_answer.source is AnswerSource.ROLLED):
            mph = choose_answer(stage_state.result, question)
            if mph != question.value:
                answers.append(AnswerInput(question, mph, AnswerSource.ROLLED))
    if answers:
        store_answers(db, stage_state.stage.id, answers)
        persistence.persist_stage_outcome(db, stage_state.stage.id)


def _roll_fight(
    db: Database, stage_state: StageState, fight_id: str, attacked_cars: Sequence[int]
) -> None:
    choose_default = create_default_chooser(db, stage_state.stage)
    key_prefixes = (
        answer_keys.get_result_key(fight_id, ""),
        *(answer_keys.get_encounter_key(car, "") for car in attacked_cars),
    )

    def choose_answer(result: StageResult, question: Question) -> object | None:
        return choose_default(result, question) if question.key.startswith(key_prefixes) else None

    answer_open_questions(db, stage_id=stage_state.stage.id, choose=choose_answer)
