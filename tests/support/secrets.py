"""Mutates the data that is secret from the players."""

from rallymarshal.campaign.events.autoplay import create_default_chooser
from rallymarshal.campaign.stages.commands import ROLL, open_stage, roll_question, submit_answers
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.core.rule_context import Audience
from rallymarshal.storage.rows import (
    Answer,
    Balance,
    CampaignInfo,
    EventState,
    LedgerLine,
    LogEntry,
    RefereeAction,
    Stage,
)


def mutate_all_secrets(db, event_id):
    """Change the hidden rolls (deck, road, ages), private postings, notes and the seed."""
    stage_state = get_latest_stage_state(db, event_id)
    sealed_keys = {
        q.key for q in stage_state.context.questions.values() if q.audience is Audience.SEALED
    }
    db.update_row(db.get_row(CampaignInfo, 1), seed="another")
    for answer in db.find_rows(Answer.Filter(stage_id=stage_state.stage.id)):
        if answer.public or answer.key in sealed_keys:
            db.update_row(answer, note="A note")
        else:
            db.delete_rows(answer)
    db.delete_rows(*db.find_rows(RefereeAction.Filter(in_stage=True, public=False)))
    for entry in db.find_rows(LogEntry.Filter(public=False, headline=True)):
        db.update_row(entry, text="Something else")
    for posting in db.find_rows(LedgerLine.Filter(public=False)):
        db.update_row(posting, amount=posting.amount + 1)
    for balance in db.find_rows(Balance):
        db.update_row(balance, total=balance.total + 1)
    for stage in db.find_rows(Stage.Filter(event_id=event_id)):
        db.update_row(stage, result=stage.published_result)


def iterate_answers(campaign, event_id, max_steps):
    """Play up to max_steps steps of the event, and yield the step index after each answer."""
    db = campaign.db
    for step_index in range(max_steps):
        stage_state = get_latest_stage_state(db, event_id)
        if stage_state.event.state is not EventState.OPEN:
            break
        if stage_state.closed:
            campaign.execute_command(open_stage, event_id=event_id)
            continue
        question = stage_state.context.open_questions[0]
        value = create_default_chooser(db, stage_state.stage)(stage_state.result, question)
        if value is ROLL:
            campaign.execute_command(roll_question, stage_id=stage_state.stage.id, key=question.key)
        else:
            campaign.execute_command(
                submit_answers, stage_id=stage_state.stage.id, values={question.key: value}
            )
        yield step_index
