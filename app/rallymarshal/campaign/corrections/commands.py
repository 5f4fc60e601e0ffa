"""Correction of a past stage in any game. Totals are recomputed, but not irreversible postings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import msgspec

from rallymarshal.campaign import log
from rallymarshal.campaign.corrections import conflicts
from rallymarshal.campaign.corrections.conflicts import Conflict
from rallymarshal.campaign.corrections.diff import (
    Difference,
    compute_differences,
    sum_event_postings,
)
from rallymarshal.campaign.corrections.reopen import reopen_stage
from rallymarshal.campaign.events import lifecycle, prizes
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.ledger import constraints
from rallymarshal.campaign.ledger.postings import delete_action, post_difference, to_postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages import persistence
from rallymarshal.campaign.stages.answers import AnswerInput, roll_answer, store_answers
from rallymarshal.campaign.stages.commands import ROLL
from rallymarshal.campaign.stages.snapshots import adjust_input_balances
from rallymarshal.campaign.stages.state import (
    evaluate_rules,
    format_stage_name,
    get_answers,
    get_event_game,
    get_standings,
    load_stored_result,
)
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import StageId
from rallymarshal.core.ledger import Account, OwnerType, Posting, sum_postings
from rallymarshal.core.rule_context import Question, RuleContext
from rallymarshal.core.standings import Standing
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Event, EventState, LedgerLine, RefereeAction, Stage


@dataclass(frozen=True)
class Correction:
    stage_id: StageId
    values: Mapping[str, object] = field(default_factory=dict)
    """New answers by key. None deletes an answer."""
    deleted_action_ids: tuple[int, ...] = ()
    """The ids of the RefereeAction rows to delete."""
    supplied_answers: Mapping[tuple[int, str], object] = field(default_factory=dict)
    """Newly needed answers, or ROLL, by stage number and key."""
    recomputed_accounts: frozenset[tuple[int, Account]] = frozenset()
    """The (stage number, account) pairs whose irreversible postings are recomputed."""
    replay_from: int | None = None
    """The number of a stage to reopen. All later stages are deleted."""
    note: str = ""


@dataclass
class CorrectionPreview:
    before: Sequence[Standing]
    after: Sequence[Standing] = ()
    differences: list[Difference] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    required_questions: list[tuple[int, Question]] = field(default_factory=list)
    """Pairs of a stage number and an unanswered question."""

    @property
    def blocked_stage(self) -> int | None:
        return next((conflict.stage for conflict in self.conflicts if conflict.is_blocking), None)

    @property
    def is_ready(self) -> bool:
        return not self.required_questions and self.blocked_stage is None


def apply_correction(db: Database, *, correction: Correction) -> None:
    preview = evaluate_correction(db, correction=correction)
    if preview.required_questions:
        raise ValidationError(
            f"The correction still needs an answer: {preview.required_questions[0][1].prompt}."
        )
    if not preview.is_ready:
        raise ValidationError(
            "Later play is no longer legal. Replay from there, or post an adjustment."
        )


def evaluate_correction(db: Database, *, correction: Correction) -> CorrectionPreview:
    """Apply correction up to the first blocking conflict or unanswered question.

    Call it through Campaign.preview_command for a preview.
    """
    first_stage = db.get_row(Stage, correction.stage_id)
    event, game = db.get_row(Event, first_stage.event_id), get_event_game(db, first_stage.event_id)
    affected_stages = [
        s for s in db.find_rows(Stage.Filter(event_id=event.id)) if s.number >= first_stage.number
    ]
    old_contexts = {stage.id: evaluate_rules(db, stage)[1] for stage in affected_stages}
    ended_by_rules = affected_stages[-1].result and game.is_last_stage(
        load_stored_result(db, affected_stages[-1])
    )
    original_totals = sum_event_postings(db, event)
    preview = CorrectionPreview(get_standings(db, event.id))
    title = f"Correct {format_stage_name(db, event.id, first_stage.number)} of {event.name}"
    text = f"{title}: {correction.note}" if correction.note else title
    log.write_log_entry(db, text, label=title, event_id=event.id, stage_id=first_stage.id)
    is_direct = _apply_input_changes(db, first_stage, old_contexts[first_stage.id], correction)

    deltas: Counter[Account] = Counter()
    public_deltas: Counter[Account] = Counter()

    def add_deltas(sign: int, postings: Iterable[Posting]) -> None:
        for posting in postings:
            deltas[posting.account] += sign * posting.amount
            public_deltas[posting.account] += sign * posting.amount * posting.public

    deleted_postings: list[Posting] = []
    for action in (
        action
        for action in find_stage_adjustments(db, first_stage)
        if action.id in correction.deleted_action_ids
    ):
        log.write_log_entry(
            db, f"Removed: {action.text}", event_id=event.id, stage_id=first_stage.id
        )
        if action.stage_id == first_stage.id:
            deleted_postings += delete_action(db, action)
        else:
            add_deltas(-1, delete_action(db, action))
    for stage in affected_stages:
        stage = adjust_input_balances(db, db.get_row(Stage, stage.id), deltas, public_deltas)
        old, is_latest = old_contexts[stage.id], stage.id == affected_stages[-1].id
        result, context = _reevaluate_stage(db, stage, correction)
        blockers = conflicts.find_new_invalid_inputs(db, stage, old, context)
        dropped_harms = conflicts.find_dropped_harms(game, old, context)
        if stage.id == first_stage.id:
            preview.conflicts += [
                Conflict(stage.number, text, is_consequence=True) for text in dropped_harms
            ]
        else:
            blockers += [f"This would not have happened: {text}" for text in dropped_harms]
        if stage.result and context.closed and game.is_last_stage(result) and not is_latest:
            blockers.append(f"The race would have ended with this {game.unit}")
        if is_latest and ended_by_rules and context.closed and not game.is_last_stage(result):
            blockers.append(f"The race would have gone on after this {game.unit}")
        if stage.result and not context.closed and not context.open_questions:
            blockers.append(f"This {game.unit} would not have ended")
        if stage.number == correction.replay_from:
            preview.conflicts += reopen_stage(db, event, stage, affected_stages)
            break
        preview.conflicts += [
            Conflict(stage.number, message, is_blocking=True) for message in blockers
        ]
        # In the corrected stage itself, an invalid answer can be entered again.
        if stage.result and (not blockers or stage.id == first_stage.id):
            preview.required_questions = [
                (stage.number, question) for question in context.open_questions
            ]
        if not preview.is_ready:
            return preview
        texts = [text for text in context.conflicts if text not in old.conflicts]
        texts += conflicts.list_discrepancies(db, stage, result, is_latest=is_latest)
        texts += conflicts.find_ineligible_crew(db, stage, result, deltas) if context.locked else []
        preview.conflicts += [Conflict(stage.number, text) for text in texts]
        stored = to_postings(db, db.find_rows(LedgerLine.Filter(stage_id=stage.id, action_id=None)))
        recompute_all = is_direct and stage.id == first_stage.id
        postings = _merge_postings(
            db, stage, stored, old, context, correction, preview, recompute_all=recompute_all
        )
        persistence.store_outcome(db, stage, result, context, postings)
        get_adapter(event.game).on_stage_corrected(db, stage)
        add_deltas(1, postings)
        add_deltas(-1, [*stored, *deleted_postings] if stage.id == first_stage.id else stored)

    for death_account in (a for a, delta in deltas.items() if delta < 0 and a.kind == "dead"):
        if (character := db.get_row(Character, death_account.id)).dismissed:
            db.update_row(character, dismissed=False)
            text = f"{character.name} is back on a team that has hired since"
            preview.conflicts.append(Conflict(first_stage.number, text))
    if db.get_row(Event, event.id).state is EventState.SETTLED:
        lifecycle.record_positions(db, event)
        deltas.update(
            post_difference(
                db,
                prizes.PRIZES_PAID_KIND,
                prizes.compute_prize_postings(db, event.id),
                event=event,
            )
        )
        get_adapter(event.game).correct_settlement(db, event, deltas)
    get_adapter(event.game).on_event_corrected(db, event.id)
    preview.after = get_standings(db, event.id)
    preview.differences = compute_differences(db, original_totals, sum_event_postings(db, event))
    changed = (change.account for change in preview.differences)
    constraints.validate_counts(db, changed, "Post an adjustment instead.")
    return preview


def find_stage_adjustments(db: Database, stage: Stage) -> list[RefereeAction]:
    """Return the adjustments of entrant accounts after stage, and also before it for stage 1."""
    adjustments = []
    for action in db.find_rows(
        RefereeAction.Filter(event_id=stage.event_id, kind=teams.ADJUSTMENT_KIND)
    ):
        if action.stage_id == stage.id or (action.stage_id is None and stage.number == 1):
            for posting in to_postings(db, db.find_rows(LedgerLine.Filter(action_id=action.id))):
                if posting.account.owner_type is OwnerType.ENTRANT:
                    text = teams.format_adjustment(db, posting)
                    adjustments.append(msgspec.structs.replace(action, text=text))
    return adjustments


def _apply_input_changes(
    db: Database, stage: Stage, old: RuleContext, correction: Correction
) -> bool:
    """Store the correction's inputs.

    Return whether it deletes an action or changes a direct answer.
    """
    if unknown := correction.values.keys() - old.questions.keys():
        raise ValidationError(f"Stage {stage.number} has no question with key {unknown.pop()!r}.")
    stored = get_answers(db, stage.id)
    for key, value in correction.values.items():
        question = old.questions[key]
        if value is not None:
            store_answers(db, stage.id, [AnswerInput(question, value, note=correction.note)])
        elif key in stored:
            db.delete_rows(stored[key])
    for action in (
        deleted_actions := db.find_rows(
            RefereeAction.Filter(id=correction.deleted_action_ids, stage_id=stage.id, in_stage=True)
        )
    ):
        log.write_log_entry(
            db, f"Removed: {action.text}", event_id=stage.event_id, stage_id=stage.id
        )
        get_adapter(db.get_row(Event, stage.event_id).game).on_action_deleted(db, action)
        db.delete_rows(action)
    return bool(deleted_actions) or any(old.questions[key].is_direct for key in correction.values)


def _reevaluate_stage(
    db: Database, stage: Stage, correction: Correction
) -> tuple[object, RuleContext]:
    """Evaluate stage, storing each of correction.supplied_answers when the rules request it."""
    while True:
        result, context = evaluate_rules(db, stage)
        supplied = [
            (q, correction.supplied_answers.get((stage.number, q.key)))
            for q in context.open_questions
        ]
        inputs = [
            roll_answer(db, stage, question) if value is ROLL else AnswerInput(question, value)
            for question, value in supplied
            if value is not None
        ]
        if not inputs:
            return result, context
        store_answers(db, stage.id, inputs[:1])


def _merge_postings(
    db: Database,
    stage: Stage,
    stored: Sequence[Posting],
    old: RuleContext,
    new: RuleContext,
    correction: Correction,
    preview: CorrectionPreview,
    *,
    recompute_all: bool,
) -> list[Posting]:
    """Return new's postings, but keep the stored irreversible ones. Add conflicts to preview."""
    if stage.result is None:
        return new.postings
    old_totals, new_totals = (
        sum_postings(posting for posting in context.postings if posting.is_irreversible)
        for context in (old, new)
    )
    recomputed = set()
    for account in sorted(old_totals.keys() | new_totals.keys()):
        if old_totals.get(account, 0) == new_totals.get(account, 0):
            continue
        if recompute_all or (stage.number, account) in correction.recomputed_accounts:
            recomputed.add(account)
        if not recompute_all:
            amounts = (
                account.unit.format_amount(sums.get(account, 0))
                for sums in (new_totals, old_totals)
            )
            text = "{} would have been {}, not {}".format(
                constraints.format_account_title(db, account), *amounts
            )
            preview.conflicts.append(Conflict(stage.number, text, account))
    postings = [
        posting
        for posting in stored
        if posting.is_irreversible and posting.account not in recomputed
    ]
    postings += [
        posting
        for posting in new.postings
        if not posting.is_irreversible or posting.account in recomputed
    ]
    changes = Counter(sum_postings(postings))
    changes.subtract(sum_postings(stored))
    violations = constraints.find_violated_accounts(db, changes)
    preview.conflicts += [
        Conflict(
            stage.number,
            f"Later play depends on this ({constraints.format_account_title(db, account)})",
        )
        for account in sorted(violations)
    ]
    retained = [posting for posting in stored if posting.account in violations]
    return retained + [posting for posting in postings if posting.account not in violations]
