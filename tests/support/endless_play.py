"""Plays the campaign at sys.argv[1] until killed, and prints each step after its commit."""

import sys
from pathlib import Path

from rallymarshal.campaign import log
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.autoplay import create_default_chooser
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import answer_open_questions, open_stage
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.games.death_rally.commands import rallies
from rallymarshal.storage.rows import EventState, LogEntry, Vehicle


def advance_one_step(db, name):
    log.write_log_entry(db, name)
    event = lifecycle.get_current_event(db)
    if event is None or event.state is EventState.SETTLED:
        cars = [vehicle.id for vehicle in db.find_rows(Vehicle)]
        rallies.start_rally(db, plan=rallies.create_custom_plan(stage_count=3), vehicle_ids=cars)
    elif event.state is EventState.OVER:
        lifecycle.settle_event(db, event_id=event.id)
    elif (stage_state := get_latest_stage_state(db, event.id)).closed:
        open_stage(db, event_id=event.id)
    else:
        choose_default, answered_questions = create_default_chooser(db, stage_state.stage), []

        def choose_first_answer(result, question):
            if answered_questions or (value := choose_default(result, question)) is None:
                return None
            answered_questions.append(question)
            return value

        answer_open_questions(db, stage_id=stage_state.stage.id, choose=choose_first_answer)


if __name__ == "__main__":
    with Campaign.open_file(Path(sys.argv[1])) as campaign:
        while True:
            name = f"Entry {campaign.db.find_last_row(LogEntry).id}"
            campaign.execute_command(advance_one_step, name)
            print(name, flush=True)
