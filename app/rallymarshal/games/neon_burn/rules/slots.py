"""Evaluates the placement of Bonuses in slots, and their elimination."""

from collections import Counter
from collections.abc import Mapping, Sequence

from rallymarshal.core.answer_types import ChoiceAnswer, Option
from rallymarshal.core.rule_context import AnswerRequiredError
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.result import Die, DieStatus, Grade
from rallymarshal.games.neon_burn.rules.segment_state import SegmentState
from rallymarshal.games.neon_burn.rules.setup import TRAFFIC, RaceType


def list_unmatched_dice(dice: Sequence[Die]) -> list[Die]:
    faces = [die.face for die in dice]
    return [die for die in dice if faces.count(die.face) == 1]


def find_surviving_die(dice: Sequence[Die]) -> Die | None:
    return max(list_unmatched_dice(dice), key=lambda die: die.face, default=None)


def choose_best_slot(slots: Mapping[int, Sequence[Die]], die: Die) -> int:
    """Return the slot where `die` gains most for its owner, or else costs rivals most.

    Traffic gains nothing from a slot, so it only obstructs.
    """

    def score_winner(winner: Die | None) -> int:
        if winner is None or winner.owner == TRAFFIC:
            return 0
        return 2 if winner.owner == die.owner else -1

    def score_slot(slot: int) -> tuple[int, int]:
        dice = slots[slot]
        previous_score = score_winner(find_surviving_die(dice))
        return score_winner(find_surviving_die([*dice, die])) - previous_score, -len(dice)

    return max(slots, key=score_slot)


def _get_bonus_dice(segment_state: SegmentState) -> dict[int, list[Die]]:
    return {
        racer: segment_state.result.list_dice_by_grade(racer, Grade.BONUS)
        for racer in segment_state.list_running_racers()
    }


def place_bonuses(segment_state: SegmentState) -> None:
    """Request a slot for every Bonus at once. Each default assumes the earlier ones are taken."""
    result = segment_state.result
    if not result.slot_count:
        return
    slots: dict[int, list[Die]] = {slot + 1: [] for slot in range(result.slot_count)}
    answer_type = ChoiceAnswer(tuple(Option(slot, f"Slot {slot}", str(slot)) for slot in slots))
    for racer, dice in _get_bonus_dice(segment_state).items():
        for die in dice:
            key = answer_keys.build_placement_key(racer, die.index)
            prompt = f"{segment_state.get_name(racer)} places a {die.face}"
            segment_state.apply_pending_actions(key)
            if segment_state.racers[racer].out_reason:
                break
            die.slot = (
                segment_state.request_answer(key, answer_type, prompt, racer)
                if len(slots) > 1
                else 1
            )
            if die.slot is None:
                die.proposed_slot = choose_best_slot(slots, die)
                segment_state.request_answer(key, answer_type, prompt, racer, die.proposed_slot)
                result.turn = racer if result.turn is None else result.turn
            slots[die.slot or die.proposed_slot or 1].append(die)
        previous_slots = [die.slot for die in dice]
        segment_state.move_dice(racer)
        for die, previous_slot in zip(dice, previous_slots, strict=True):
            if previous_slot and die.slot and previous_slot != die.slot:
                slots[previous_slot].remove(die)
                slots[die.slot].append(die)
    if result.turn is not None:
        raise AnswerRequiredError


def eliminate_dice(segment_state: SegmentState) -> None:
    """Set the `status` of each Bonus, requesting confirmation of each elimination step."""
    result = segment_state.result
    if result.kind is RaceType.RALLY:
        assert result.width is not None
        capacity = result.width.total * segment_state.rules.rally.bonuses_a_slot
        for dice in _get_bonus_dice(segment_state).values():
            for index, die in enumerate(dice):
                die.status = DieStatus.KEPT if index < capacity else DieStatus.NO_ROOM
    elif result.kind is RaceType.DRAG:
        _cancel_equal_faces(segment_state)
    elif any(slots := list(result.get_slots().values())):
        _confirm_elimination_step(segment_state, "Remove the dice that match")
        for dice in slots:
            unmatched_dice = list_unmatched_dice(dice)
            for die in dice:
                die.status = DieStatus.OPEN if die in unmatched_dice else DieStatus.MATCHED
        _confirm_elimination_step(segment_state, "Keep the highest in each slot")
        for slot, dice in enumerate(slots, 1):
            winner = find_surviving_die(dice)
            for die in list_unmatched_dice(dice):
                die.status = DieStatus.KEPT if die is winner else DieStatus.BEATEN
            if dice:
                winner_text = (
                    f"{segment_state.get_name(winner.owner)}'s {winner.face}"
                    if winner
                    else "nothing"
                )
                faces = ", ".join(str(die.face) for die in dice)
                segment_state.context.add_message(
                    f"Slot {slot}: {faces} leaves {winner_text}", public=True
                )


def _confirm_elimination_step(segment_state: SegmentState, prompt: str) -> None:
    key = answer_keys.ELIMINATION_STEPS[segment_state.result.elimination_steps]
    segment_state.apply_pending_actions(key)
    if not segment_state.context.request_confirmation(key, prompt):
        raise AnswerRequiredError
    segment_state.result.elimination_steps += 1


def _cancel_equal_faces(segment_state: SegmentState) -> None:
    bonuses = _get_bonus_dice(segment_state).values()
    owner_counts: Counter[int] = Counter()
    if segment_state.rules.switches.drag_faces_cancel and any(bonuses):
        _confirm_elimination_step(segment_state, "Cancel equal faces between racers")
        owner_counts.update(face for dice in bonuses for face in {die.face for die in dice})
    for dice in bonuses:
        for die in dice:
            die.status = DieStatus.MATCHED if owner_counts[die.face] > 1 else DieStatus.KEPT
