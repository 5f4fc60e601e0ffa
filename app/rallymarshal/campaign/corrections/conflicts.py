"""Detection of conflicts between a corrected stage and the play that was recorded."""

from collections import Counter
from dataclasses import dataclass

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import get_event_game, load_stored_result
from rallymarshal.core import ledger
from rallymarshal.core.game import AnyGame
from rallymarshal.core.ledger import Account
from rallymarshal.core.rule_context import CLOSE, RuleContext, get_action_key
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Entrant, RefereeAction, Stage


@dataclass(frozen=True)
class Conflict:
    stage: int
    text: str
    account: Account | None = None
    """If set, the referee may choose to recompute this account's irreversible postings."""
    is_blocking: bool = False
    """If true, play from this stage on is illegal, so it can't be kept."""
    is_consequence: bool = False
    """If true, this reports an input that is removed by the correction."""


def find_new_invalid_inputs(
    db: Database, stage: Stage, old: RuleContext, new: RuleContext
) -> list[str]:
    actions = db.find_rows(RefereeAction.Filter(stage_id=stage.id, in_stage=True))
    prefixes = {get_action_key(index): f"{action.text}: " for index, action in enumerate(actions)}
    return [
        prefixes.get(key, "") + message
        for key, message in new.invalid_inputs.items()
        if key not in old.invalid_inputs
    ]


def find_dropped_harms(game: AnyGame, old: RuleContext, new: RuleContext) -> list[str]:
    """Describe the harmful answers of old that new doesn't request.

    Return none while new has further open questions, because it may still request them.
    """
    is_complete = {q.key for q in new.open_questions} <= {
        CLOSE,
        *(q.key for q in old.open_questions),
    }
    return [
        text
        for key, text in game.get_harmful_answers(old).items()
        if is_complete and key not in new.questions
    ]


def list_discrepancies(
    db: Database, stage: Stage, corrected: object, *, is_latest: bool
) -> list[str]:
    """Describe the corrected effects that are on a paper record sheet or in the Memorial."""
    game, original = get_event_game(db, stage.event_id), load_stored_result(db, stage)
    if original is None:
        return []
    entrant_infos = entrants.get_entrant_infos(db, stage.event_id)
    messages = [
        f"{entrant_infos[entrant_id].name} {text}"
        for entrant_id, text in game.list_discrepancies(original, corrected)
    ]
    survivors = game.get_casualties(original).keys() - game.get_casualties(corrected).keys()
    for racer in db.find_rows(Entrant.Filter(id=tuple(survivors))) if is_latest else ():
        if racer.character_id and postings.get_balance(
            db, ledger.get_dead_account(racer.character_id)
        ):
            messages.append(f"{racer.name} is in the Memorial, where R reverts a death")
    return messages


def find_ineligible_crew(
    db: Database, stage: Stage, result: object, deltas: Counter[Account]
) -> list[str]:
    """Describe the characters who started stage, but whom deltas would prevent from racing."""
    game = get_event_game(db, stage.event_id)
    unavailable = {
        (a.id, a.kind)
        for a, delta in deltas.items()
        if delta > 0 and ledger.get_account_kind(a.kind).prevents_racing
    }
    crew_ids = {
        character_id
        for entrant_id in entrants.get_entrant_infos(db, stage.event_id)
        for character_id in game.get_crew(result, entrant_id)
    }
    return [
        f"{db.get_row(Character, character_id).name} raced, but would have been {state}"
        for character_id, state in sorted(unavailable)
        if character_id in crew_ids
    ]
