"""Commands that play a tracked fight to its end automatically."""

from rallymarshal.campaign import log
from rallymarshal.campaign.events.autoplay import create_default_chooser
from rallymarshal.campaign.stages import commands as stage_commands
from rallymarshal.campaign.stages.state import get_stage_state, load_stage_input
from rallymarshal.car_wars.combat import actions
from rallymarshal.car_wars.combat.tables import DEFAULT_TACTIC
from rallymarshal.car_wars.combat.tactics.proposals import propose_ending
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId, StageId
from rallymarshal.core.rule_context import CLOSE, Question
from rallymarshal.games.death_rally.commands import fights
from rallymarshal.games.death_rally.commands.tracked_fights import figures, play, queries, start
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.fights import BY_DICE
from rallymarshal.games.death_rally.rules.result import StageResult, Step
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Stage, Vehicle


def play_out_fight(db: Database, *, event_id: EventId) -> None:
    """Play the rest of the fight with every combatant automatic, and with the product's dice."""
    if queries.get_live_fight(db, event_id).is_over:
        raise ValidationError("The fight is over.")
    play.roll_fight_dice(db, event_id=event_id, accept_proposals=True)
    while not (live := queries.get_live_fight(db, event_id)).is_over:
        manual = next((c for c in live.fight.list_present() if not c.state.tactic), None)
        action = (
            actions.SetTactic(manual.id, DEFAULT_TACTIC)
            if manual
            else propose_ending(live.fight) or actions.FinishTurn()
        )
        play.submit_fight_action(db, event_id=event_id, action=action)
        play.roll_fight_dice(db, event_id=event_id, accept_proposals=True)
    db.command.label = ""
    log.set_undo_label(db, "Play out the fight")


def play_out_stage_fight(db: Database, *, stage_id: StageId, fight_id: str) -> EventId:
    """Track the stage's fight with fight_id unless it is tracked, and play it out."""
    if fight_id not in fights.get_tracked_results(db, stage_id) and (
        vehicle := find_undesigned_vehicle(db, stage_id, fight_id)
    ):
        cards = get_stage_state(db, stage_id).result.fights
        has_card = any(card.fight.id == fight_id for card in cards)
        alternative = "Settle this fight by dice" if has_card else "Select this encounter's ending"
        raise ValidationError(f"{vehicle.name} has no design. {alternative}, or track it.")
    event_id = start.start_tracked_fight(db, stage_id=stage_id, fight_id=fight_id)
    play_out_fight(db, event_id=event_id)
    return event_id


def find_undesigned_vehicle(db: Database, stage_id: StageId, fight_id: str) -> Vehicle | None:
    """Return a vehicle in the fight that lacks a figure that automatic play needs."""
    cars = load_stage_input(db, db.get_row(Stage, stage_id)).setup.cars
    entrant_ids = start.require_card(db, stage_id, fight_id).fight.cars
    vehicles = (db.get_row(Vehicle, cars[entrant_id].vehicle) for entrant_id in entrant_ids)
    return next(filter(figures.find_missing_figures, vehicles), None)


def play_out_stage_fights(db: Database, stage: Stage) -> None:
    """Play the open stage automatically through its last fight, but don't close it."""
    choose_default, played_ids = create_default_chooser(db, stage), set[str]()

    def choose_answer(result: StageResult, question: Question) -> object | None:
        is_played = any(
            question.key.startswith(answer_keys.get_result_key(i, "")) for i in played_ids
        )
        is_deferred = question.step in (Step.FIGHTS, CLOSE) and not is_played
        return None if is_deferred else choose_default(result, question)

    while True:
        stage_commands.answer_open_questions(db, stage_id=stage.id, choose=choose_answer)
        stage_state = get_stage_state(db, stage.id)
        open_keys = {question.key for question in stage_state.context.open_questions}
        fight_ids = (card.fight.id for card in stage_state.result.fights)
        fight_id = next((i for i in fight_ids if answer_keys.get_done_key(i) in open_keys), None)
        if fight_id is None:
            return
        played_ids.add(fight_id)
        if find_undesigned_vehicle(db, stage.id, fight_id):
            values = {answer_keys.get_done_key(fight_id): BY_DICE}
            stage_commands.submit_answers(db, stage_id=stage.id, values=values)
        else:
            play_out_stage_fight(db, stage_id=stage.id, fight_id=fight_id)
