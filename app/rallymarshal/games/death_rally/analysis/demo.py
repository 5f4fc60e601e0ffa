"""Builds the demo campaign with the real commands, stopping in the middle of a stage."""

from pathlib import Path

from rallymarshal.campaign.events.autoplay import create_default_chooser, play_event, play_stage
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import answer_open_questions, open_stage
from rallymarshal.core.ids import EventId
from rallymarshal.core.rule_context import CLOSE, Question
from rallymarshal.games.death_rally.commands import auto_maintenance, new_teams, rallies
from rallymarshal.games.death_rally.rules.result import StageResult, Step
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Stage, Team, Vehicle

_SEED = "demo 3"
_TEAM_COUNT = 4
_CLOSED_STAGE_COUNT = 4


def create_demo_campaign(path: Path) -> Campaign:
    return Campaign.create_file(
        path, name="European Open (demo)", seed=_SEED, prepare=_populate_campaign
    )


def _populate_campaign(campaign: Campaign) -> None:
    for _ in range(_TEAM_COUNT):
        campaign.execute_command(new_teams.add_sample_team, style="balanced")
    plans = get_active_rules(campaign.db, Rules).events
    vehicle_ids = [vehicle.id for vehicle in campaign.db.find_rows(Vehicle)]
    first_event_id = campaign.execute_command(
        rallies.start_rally, plan=plans["bombard-rac"], vehicle_ids=vehicle_ids
    )
    campaign.execute_command(play_event, event_id=first_event_id)
    for team in campaign.db.find_rows(Team):
        campaign.execute_command(auto_maintenance.prepare_for_rally, team.id)
    second_event_id = campaign.execute_command(
        rallies.start_rally, plan=plans["munich-stockholm"], vehicle_ids=vehicle_ids
    )
    for _ in range(_CLOSED_STAGE_COUNT):
        campaign.execute_command(play_stage, event_id=second_event_id)
    campaign.execute_command(_advance_to_fights, event_id=second_event_id)


def _advance_to_fights(db: Database, *, event_id: EventId) -> None:
    for team in db.find_rows(Team):
        auto_maintenance.maintain_between_stages(db, team.id)
        db.update_row(team, style="")  # After maintenance, make it a player team.
    stage = db.get_row(Stage, open_stage(db, event_id=event_id))
    choose_default = create_default_chooser(db, stage)

    def choose_answer(result: StageResult, question: Question) -> object | None:
        return None if question.step in (Step.FIGHTS, CLOSE) else choose_default(result, question)

    answer_open_questions(db, stage_id=stage.id, choose=choose_answer)
