"""The key bindings that Death's Chase adds to the default ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.commands import open_stage
from rallymarshal.campaign.stages.state import StageState
from rallymarshal.core.rule_context import CLOSE
from rallymarshal.games.deaths_chase.commands import chases
from rallymarshal.games.deaths_chase.rules import answer_keys
from rallymarshal.games.deaths_chase.rules.cards import CardDrawAnswer
from rallymarshal.games.deaths_chase.rules.result import AT_START, Check, RoundResult, Step
from rallymarshal.games.deaths_chase.rules.turns import MAX_JOKER_DELAY
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.input_controller import InputController


def get_round_bindings(
    input_controller: InputController, stage_state: StageState
) -> Iterator[KeyBinding]:
    """Yield the round's bindings. While cards are typed, none uses a card's first letter."""
    session, result = input_controller.session, stage_state.result
    if stage_state.closed:
        yield KeyBinding(
            "Enter",
            _format_advance_label(result),
            partial(session.run_command, open_stage, event_id=stage_state.event.id),
        )
        return
    if input_controller.key == CLOSE:
        close_round = partial(
            session.run_command, chases.advance_round, stage_id=stage_state.stage.id
        )
        yield KeyBinding("Enter", _format_advance_label(result), close_round)
    question = input_controller.question
    if question and isinstance(question.answer_type, CardDrawAnswer) and question.value is None:
        yield KeyBinding("Space", "Deal all", input_controller.roll_question)
    yield from (
        replace(binding, is_secondary=True)
        for binding in _get_secondary_bindings(input_controller, stage_state)
    )


def _get_secondary_bindings(
    input_controller: InputController, stage_state: StageState
) -> Iterator[KeyBinding]:
    session, result = input_controller.session, stage_state.result
    names = {
        r: entrant_info.name
        for r, entrant_info in entrants.get_entrant_infos(session.db, stage_state.event.id).items()
    }
    rerolls = [
        (names[racer], partial(_spend_benny, input_controller, racer, result.checks[racer]))
        for racer in chases.list_racers_who_can_reroll(result)
    ]
    if rerolls:
        yield KeyBinding(
            "Ctrl+B",
            "Benny",
            partial(input_controller.show_numbered_menu, "Who spends a Benny?", rerolls),
        )
    if result.step is Step.PILOTING and result.sequence_index == AT_START:
        text = "Normal terrain" if result.difficult_terrain else "Difficult terrain"
        yield KeyBinding(
            "D",
            text,
            partial(
                input_controller.submit_answer, not result.difficult_terrain, answer_keys.TERRAIN
            ),
        )
    hands = [
        (names[r], partial(input_controller.select_question, result.get_keep_key(r)))
        for r in result.order
        if chases.can_choose_card(stage_state, r)
    ]
    if hands and result.step in (Step.TURNS, Step.CLOSE) and not input_controller.accepts_text():
        yield KeyBinding(
            "K",
            "Change kept card",
            partial(input_controller.show_numbered_menu, "Whose hand?", hands),
        )
    if result.active_racer is not None and not stage_state.context.has_answer_with_prefix(
        answer_keys.build_turn_key(result.active_racer)
    ):
        yield from _get_joker_bindings(input_controller, stage_state, names)


def _format_advance_label(result: RoundResult) -> str:
    if result.is_last:
        return "Finish the race"
    lap, number = result.next_lap_and_round
    return f"Start round {number}" if lap == result.lap else f"End lap {result.lap}"


def _spend_benny(input_controller: InputController, racer: int, check: Check) -> None:
    if input_controller.submit_answer(True, check.benny_key):
        input_controller.select_question(
            answer_keys.build_reroll_key(answer_keys.build_piloting_key(racer), len(check.rolls))
        )


def _get_joker_bindings(
    input_controller: InputController, stage_state: StageState, names: dict[int, str]
) -> Iterator[KeyBinding]:
    result: RoundResult = stage_state.result
    questions = stage_state.context.questions
    joker_question = questions.get(answer_keys.build_joker_key(result.active_racer or 0))
    if joker_question and joker_question.value != MAX_JOKER_DELAY and result.turn_queue:
        yield KeyBinding(
            "W",
            "Delay Joker",
            partial(input_controller.submit_answer, MAX_JOKER_DELAY, joker_question.key),
        )
    turn_count = len(result.turns) - 1
    waiting_jokers = [
        (
            names[racer],
            partial(input_controller.submit_answer, turn_count, answer_keys.build_joker_key(racer)),
        )
        for racer in result.turn_queue
        if (wait_question := questions.get(answer_keys.build_joker_key(racer)))
        and (wait_question.value or 0) > turn_count
    ]
    if waiting_jokers:
        yield KeyBinding(
            "J",
            "Play Joker now",
            partial(input_controller.show_numbered_menu, "Whose Joker?", waiting_jokers),
        )
