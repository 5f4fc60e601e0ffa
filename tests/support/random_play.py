"""Plays an event of any game with random legal answers, and formats its transcript."""

import os
from pathlib import Path

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.autoplay import create_default_chooser
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules import seeds
from rallymarshal.campaign.stages.commands import (
    ROLL,
    answer_open_questions,
    close_stage,
    open_next_stage,
    open_stage,
    roll_question,
    submit_answers,
)
from rallymarshal.campaign.stages.state import (
    evaluate_rules,
    get_event_game,
    get_stage_state,
    get_standings,
)
from rallymarshal.core.dice import create_rng
from rallymarshal.games.death_rally.commands import new_teams
from rallymarshal.storage.rows import Event, EventState, LogEntry, Stage

TRANSCRIPT_DIRECTORY = Path(__file__).parents[1] / "games" / "transcripts"
MAX_STAGES = 300
SINGLE_ANSWER_COUNT = 12


def start_sample_event(campaign, game, *, team_count=3, event_key=None):
    """Start an autoplay event of game between team_count new teams, and return its id."""
    adapter = get_adapter(game)
    for _ in range(team_count):
        campaign.execute_command(new_teams.add_sample_team, style="balanced")
    rng = create_rng(campaign.info.seed, "event")
    return campaign.execute_command(
        adapter.start_auto_event, event_key or adapter.list_auto_events()[0], rng
    )


def create_random_chooser(db, stage):
    """Return a chooser that is random half the time, and else the default, so that play ends."""
    choose_default = create_default_chooser(db, stage)

    def choose_answer(result, question):
        rng = seeds.create_stage_rng(db, stage, question.key, "random play")
        options = question.answer_type.get_options()
        if options and rng.random() < 0.5:
            return options[int(rng.random() * len(options))].value
        return choose_default(result, question)

    return choose_answer


def play_randomly(campaign, event_id):
    """Play and settle the event. The first SINGLE_ANSWER_COUNT answers are one command each."""
    db = campaign.db
    for stage_index in range(MAX_STAGES):
        event = db.get_row(Event, event_id)
        if event.state is not EventState.OPEN:
            campaign.execute_command(lifecycle.settle_event, event_id=event_id)
            return
        stage = db.find_last_row(Stage.Filter(event_id=event_id))
        if stage is None or stage.result is not None:
            campaign.execute_command(get_adapter(event.game).run_between_stages, event)
            stage = db.get_row(Stage, campaign.execute_command(open_stage, event_id=event_id))
        choose_answer = create_random_chooser(db, stage)
        for _ in range(0 if stage_index else SINGLE_ANSWER_COUNT):
            _answer_next_question(campaign, stage.id, choose_answer)
        if not get_stage_state(db, stage.id).closed:
            campaign.execute_command(answer_open_questions, stage_id=stage.id, choose=choose_answer)
        if not get_stage_state(db, stage.id).closed:
            campaign.execute_command(close_stage, stage_id=stage.id)
    raise AssertionError(f"Event {event_id} is still open after {MAX_STAGES} stages.")


def advance_one_step(campaign, event_id):
    """Answer the next question, or open the next stage if the latest one is closed."""
    stage = campaign.db.find_last_row(Stage.Filter(event_id=event_id))
    if stage.result is None:
        _answer_next_question(campaign, stage.id, create_random_chooser(campaign.db, stage))
    else:
        campaign.execute_command(open_next_stage, event_id=event_id)


def _answer_next_question(campaign, stage_id, choose_answer):
    stage_state = get_stage_state(campaign.db, stage_id)
    for question in stage_state.context.open_questions[:1]:
        value = choose_answer(stage_state.result, question)
        if value is ROLL:
            campaign.execute_command(roll_question, stage_id=stage_id, key=question.key)
        elif value is not None:
            campaign.execute_command(
                submit_answers, stage_id=stage_id, values={question.key: value}
            )


def format_transcript(db, event_id, *, include_entries=True):
    """Return each stage's log entries (if include_entries) and messages, then the standings.

    A public message starts with `>`, and a private one with `~`.
    """
    game = get_event_game(db, event_id)
    lines = [db.get_row(Event, event_id).name]
    for stage in db.find_rows(Stage.Filter(event_id=event_id)):
        lines += ["", f"{game.unit.capitalize()} {stage.number}"]
        if include_entries:
            lines += [
                f"    {e.text}"
                for e in db.find_rows(LogEntry.Filter(stage_id=stage.id, is_stage_message=False))
            ]
        _, context = evaluate_rules(db, stage)
        lines += [
            f"  {'>' if message.public else '~'} {message.text}" for message in context.messages
        ]
    lines += ["", "Standings"]
    entrant_infos = entrants.get_entrant_infos(db, event_id)
    for row in get_standings(db, event_id):
        total = "" if row.total is None else game.total_unit.format_amount(row.total)
        cells = (str(row.position or "-"), entrant_infos[row.entrant].name, total, row.status)
        lines.append("  " + "  ".join(filter(None, cells)))
    return "\n".join(lines) + "\n"


def assert_transcript_matches(db, event_id, name, *, include_entries=True):
    """Compare with `tests/games/transcripts/<name>.txt`. UPDATE_TRANSCRIPTS=1 rewrites it."""
    path, actual = (
        TRANSCRIPT_DIRECTORY / f"{name}.txt",
        format_transcript(db, event_id, include_entries=include_entries),
    )
    if os.environ.get("UPDATE_TRANSCRIPTS"):
        path.write_text(actual, encoding="utf-8")
    assert actual.splitlines() == path.read_text(encoding="utf-8").splitlines(), (
        f"Transcript differs from {path.name}. If intended, rerun with UPDATE_TRANSCRIPTS=1."
    )
