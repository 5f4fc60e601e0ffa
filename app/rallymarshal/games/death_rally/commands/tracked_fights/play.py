"""Commands that play, stop and abandon a tracked fight."""

from rallymarshal.campaign import log
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.stages import commands as stage_commands
from rallymarshal.car_wars.combat import actions, engine
from rallymarshal.core.encoding import get_encoded_fields, get_tag
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId
from rallymarshal.games.death_rally.commands.tracked_fights import joining, results, rolls
from rallymarshal.games.death_rally.commands.tracked_fights.queries import LiveFight, get_live_fight
from rallymarshal.games.death_rally.rules.fight_game import TurnRecord
from rallymarshal.storage.database import Database


def submit_fight_action(
    db: Database, *, event_id: EventId, action: actions.Action, roll_dice: bool = False
) -> None:
    """Store action, or raise the engine's ValidationError or OverrideRequiredError.

    If roll_dice, the rolls that it requests are made too. A turn that ends opens the next one.
    """
    live = _require_open_fight(db, event_id)
    if live.question:
        raise ValidationError(f"Still open: {live.question.prompt.rstrip('?')}.")
    entrant_id = action.setup.entrant_id if isinstance(action, actions.Join) else None
    if entrant_id:
        joining.require_joinable_car(db, live, entrant_id)
    action, text = engine.validate_bounds(action), _describe_action(live, action)
    log.set_undo_label(db, f"Turn {live.fight.turn}: {text}")
    try:
        stage_commands.record_action(
            db, stage_id=live.turn_state.stage.id, action=action, text=text
        )
    except ValidationError:
        # record_action keeps only the message, and callers need the type of the engine's error.
        record: TurnRecord = get_live_fight(db, event_id).turn_state.result
        index = len(live.turn_state.context.actions)
        if record.replay and index in record.replay.rejected:
            raise record.replay.rejected[index] from None
        raise
    if entrant_id:
        results.sync_stage_result(db, event_id)
    if roll_dice:
        roll_fight_dice(db, event_id=event_id)
    rolls.roll_automatic_dice(db, event_id)


def roll_fight_dice(db: Database, *, event_id: EventId, accept_proposals: bool = False) -> None:
    """Roll until an action or a decision is awaited. If accept_proposals, also decide."""
    rolls.answer_fight_questions(
        db, event_id, lambda question: accept_proposals or question.answer_type.rollable
    )


def stop_fight(db: Database, *, event_id: EventId) -> None:
    """End the fight where it stands, rolling what is awaited. Its damage so far is kept."""
    _require_open_fight(db, event_id)
    log.set_undo_label(db, "End the fight")
    roll_fight_dice(db, event_id=event_id, accept_proposals=True)
    if not get_live_fight(db, event_id).is_over:
        submit_fight_action(db, event_id=event_id, action=actions.EndFight())
        roll_fight_dice(db, event_id=event_id, accept_proposals=True)


def abandon_fight(db: Database, *, event_id: EventId) -> None:
    """Delete an unfinished fight with its turns. None of its damage is kept."""
    live = _require_open_fight(db, event_id)
    log.write_log_entry(db, f"Abandoned: {live.turn_state.event.name}", label="Abandon the fight")
    if live.terms.link and results.is_linked(db, live.terms.link, event_id):
        results.store_summary(db, live.terms.link, None, {})
    lifecycle.delete_nested_event(db, event_id)


def _require_open_fight(db: Database, event_id: EventId) -> LiveFight:
    live = get_live_fight(db, event_id)
    if live.is_over:
        raise ValidationError("The fight is over. Undo, or correct one of its turns.")
    return live


def _describe_action(live: LiveFight, action: actions.Action) -> str:
    """Return a text for the undo label and for corrections. It names no part of a design."""
    combatant_id, tag = get_encoded_fields(action).get("combatant"), get_tag(type(action))
    combatant = live.fight.combatants.get(combatant_id) if isinstance(combatant_id, int) else None
    return f"phase {live.fight.step}, {f'{combatant.name}, ' if combatant else ''}{tag}"
