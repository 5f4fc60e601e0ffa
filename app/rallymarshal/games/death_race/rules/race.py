"""Evaluates a race, which is a single stage: the grid, the road, the finish and the scores."""

from collections.abc import Iterable

from msgspec.structs import replace

from rallymarshal.core.answer_types import ChoiceAnswer, IntegerAnswer, Option, StructAnswer
from rallymarshal.core.checkpoints import CheckpointCache
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Basis, Term
from rallymarshal.core.rule_context import Audience, LogMessage, RuleContext, get_action_key
from rallymarshal.core.text import format_count, format_ordinal, join_names
from rallymarshal.games.death_race.rules import action_handlers, answer_keys, road
from rallymarshal.games.death_race.rules.race_state import RaceState
from rallymarshal.games.death_race.rules.result import (
    EndReason,
    KillMethod,
    Piece,
    Racer,
    RaceResult,
    RacerState,
    Score,
    Section,
    get_score_account,
)
from rallymarshal.games.death_race.rules.setup import AnyRaceAction, RaceStageInput, Step
from rallymarshal.games.death_race.rules.tables import MAX_POINTS, PieceType

type _KeyedAction = tuple[str, AnyRaceAction]

PLAY_ON_FINISHER_COUNT = 3
CHECKPOINTS = CheckpointCache[RaceState]()
"""Each state is from just after the newest section was laid, before any action on it."""

_AUTO_ACTIONS_ANSWER = StructAnswer(
    tuple[AnyRaceAction, ...], lambda actions: format_count(len(actions), "incident")
)


def evaluate_race(stage_input: RaceStageInput, context: RuleContext) -> RaceResult:
    """Replay the answers and actions of `context` in sequence order, and return the result."""
    actions = _list_keyed_actions(context)

    def has_same_inputs(saved: RaceState) -> bool:
        index = saved.sequence_index
        return saved.stage_input == stage_input and _list_earlier_actions(
            _list_keyed_actions(saved.context), index
        ) == _list_earlier_actions(actions, index)

    if saved_state := CHECKPOINTS.restore_state(context, has_same_inputs):
        race_state = saved_state.copy_state(context)
        pending_actions = [a for a in actions if a[1].sequence_index >= race_state.sequence_index]
    else:
        race_state, pending_actions = RaceState(stage_input, context), actions
        _initialize_grid(race_state)
    first_index = race_state.sequence_index
    while True:
        index = race_state.sequence_index
        if (
            first_index < index == len(race_state.road)
            and not context.get_raw_answers([answer_keys.build_lay_key(index + 1)])[0]
        ):
            inputs = RuleContext({}, tuple(context.actions))
            CHECKPOINTS.save_state(race_state.copy_state(inputs), context)
        due_actions = [item for item in pending_actions if item[1].sequence_index <= index]
        pending_actions = [item for item in pending_actions if item[1].sequence_index > index]
        _apply_actions(race_state, due_actions)
        _apply_actions(race_state, _request_auto_actions(race_state))
        if not (
            _lay_next_section(race_state)
            if len(race_state.road) < race_state.length
            else _request_next_finisher(race_state)
        ):
            break
    # A correction removed the sequence index of these actions, but they may still be legal.
    _apply_actions(race_state, pending_actions)
    end_reason = _get_end_reason(race_state)
    prerolled_sections = () if end_reason else _preroll_sections(race_state)
    _post_scores(race_state)
    _add_planted_event_notices(race_state)
    return RaceResult(
        length=race_state.length,
        road=tuple(race_state.road),
        rearmost=race_state.rearmost,
        racers=race_state.racers,
        pieces=race_state.pieces,
        scores=tuple(race_state.scores),
        prerolled_sections=prerolled_sections,
        planted_events=tuple(race_state.planted_events.values()),
        at_risk=() if end_reason else race_state.at_risk,
        end_reason=end_reason,
        closed=end_reason is not None and context.request_close("End the race"),
    )


def _list_keyed_actions(context: RuleContext) -> list[_KeyedAction]:
    return [(get_action_key(index), action) for index, action in enumerate(context.actions)]


def _list_earlier_actions(actions: Iterable[_KeyedAction], index: int) -> list[_KeyedAction]:
    return [item for item in actions if item[1].sequence_index < index]


def _initialize_grid(race_state: RaceState) -> None:
    for racer, starter in race_state.stage_input.setup.terms.racers.items():
        requester = race_state.create_requester(Step.RACERS, entrant=racer)
        piece_id = answer_keys.build_racer_key(racer)
        name = race_state.stage_input.entrants[racer].name
        skill = starter.skill or requester.request_skill(piece_id, name)
        people = (requester.request_person(piece_id, PieceType.VEHICLE, name),)
        race_state.racers[racer] = Racer(racer, starter.bounty)
        race_state.pieces[piece_id] = Piece(
            piece_id, PieceType.VEHICLE, name, 1, people, skill=skill, racer=racer
        )
    straights = min(race_state.road_rules.track.opening_straights, race_state.length)
    race_state.road += [Section(number) for number in range(1, straights + 1)]


def _apply_actions(race_state: RaceState, actions: Iterable[tuple[str, AnyRaceAction]]) -> None:
    for key, action in actions:
        score_count, message_count = len(race_state.scores), len(race_state.context.messages)
        try:
            action_handlers.apply_action(race_state, action)
        except ValidationError as error:
            race_state.context.invalid_inputs[key] = str(error)
        for score in race_state.scores[score_count:]:
            race_state.context.messages.insert(
                message_count, _build_score_message(race_state, score)
            )


def _build_score_message(race_state: RaceState, score: Score) -> LogMessage:
    if score.racer is None:
        return LogMessage(f"{score.description} is shot, for no score", public=True)
    verb = "rams" if score.method is KillMethod.RAMMED else "is credited with"
    name = race_state.get_car(score.racer).name
    text = f"{name} {verb} {score.description}: {format_count(score.points, 'point')}"
    return LogMessage(text, public=True, headline=True)


def _request_auto_actions(race_state: RaceState) -> list[tuple[str, AnyRaceAction]]:
    """Return the actions generated by autoplay at this sequence index. Manual play has none."""
    race_state.context.step = Step.ROAD
    key = answer_keys.build_auto_actions_key(race_state.sequence_index)
    prompt = f"On the table, with {format_count(len(race_state.road), 'section')} laid"
    actions = race_state.context.get_overridable_value(
        key, _AUTO_ACTIONS_ANSWER, prompt, (), audience=Audience.PLAYERS, is_asked_in_autoplay=True
    )
    return [(key, action) for action in actions]


def _get_end_reason(race_state: RaceState) -> EndReason | None:
    required_finishers = PLAY_ON_FINISHER_COUNT if race_state.rules.switches.play_on else 1
    if race_state.is_stopped:
        return EndReason.RED_FLAG
    if race_state.finisher_count >= required_finishers or (
        race_state.finisher_count and not race_state.running
    ):
        return EndReason.FINISHED
    return None if race_state.running else EndReason.NONE_LEFT


def _confirm_next_section(race_state: RaceState) -> bool:
    number, race_state.context.step = len(race_state.road) + 1, Step.ROAD
    return race_state.context.request_confirmation(
        answer_keys.build_lay_key(number), f"Lay section {number}"
    )


def _lay_next_section(race_state: RaceState) -> bool:
    """Lay the next section if it is confirmed, and return whether it was."""
    if _get_end_reason(race_state) or not race_state.context.has_answer(
        answer_keys.build_lay_key(len(race_state.road) + 1)
    ):
        return False
    section, pieces = road.roll_section(race_state.create_requester(Step.ROAD), race_state.road)
    if not _confirm_next_section(race_state):
        return False
    contents_text = join_names(section.contents) or "nobody on it"
    race_state.context.add_message(
        f"Section {section.number}: {section.title.lower()}, {contents_text}", public=True
    )
    race_state.lay_section(section, pieces)
    return True


def _preroll_sections(race_state: RaceState) -> tuple[Section, ...]:
    """Request the dice of the next section, or of all remaining ones if `is_prerolled`.

    Once all are answered, request confirmation to lay the next. Return the unlaid sections.
    """
    laid_count, sections = len(race_state.road), list(race_state.road)
    last_section = (
        race_state.length
        if race_state.stage_input.setup.terms.is_prerolled
        else min(laid_count + 1, race_state.length)
    )
    requester = race_state.create_requester(Step.ROAD, public=False)
    open_count = len(race_state.context.open_questions)
    while len(sections) < last_section:
        sections.append(road.roll_section(requester, sections)[0])
    if laid_count < race_state.length and len(race_state.context.open_questions) == open_count:
        _confirm_next_section(race_state)
    return tuple(sections[laid_count:])


def _request_next_finisher(race_state: RaceState) -> bool:
    """Request the next racer to finish, and return whether one was recorded."""
    context, position, running = (
        race_state.context,
        race_state.finisher_count + 1,
        race_state.running,
    )
    if race_state.is_stopped or not running:
        if context.has_answer(answer_keys.build_finish_key(position)):
            context.invalid_inputs[answer_keys.build_finish_key(position)] = (
                f"Nobody is left to finish {format_ordinal(position)}."
            )
        return False
    shortcuts = {
        racer: entrant_info.number
        for racer, entrant_info in race_state.stage_input.entrants.items()
    }
    if any(len(key) > 1 for key in shortcuts.values()):
        # Otherwise the first digit of "12" would select racer 1.
        shortcuts = dict.fromkeys(shortcuts, "")
    options = tuple(
        Option(racer, race_state.get_car(racer).name, shortcuts[racer]) for racer in running
    )
    context.step = Step.FINISH
    racer = context.request_answer(
        answer_keys.build_finish_key(position),
        ChoiceAnswer(options),
        f"{format_ordinal(position)} across the line",
        optional=_get_end_reason(race_state) is not None
        and not context.has_answer(answer_keys.build_finish_key(position)),
        audience=Audience.PLAYERS,
        is_asked_in_autoplay=position <= PLAY_ON_FINISHER_COUNT,
    )
    if racer is not None:
        _record_finish(race_state, racer, position)
    return racer is not None


def _record_finish(race_state: RaceState, racer: int, position: int) -> None:
    car, awards = race_state.get_car(racer), race_state.rules.finish.awards
    race_state.finisher_count = position
    race_state.racers[racer] = replace(
        race_state.racers[racer], state=RacerState.FINISHED, place=position
    )
    race_state.update_piece(car, section=race_state.length)
    default_points = awards[position - 1] if position <= len(awards) else 0
    description = f"Finished {format_ordinal(position)}"
    points = race_state.context.get_overridable_value(
        answer_keys.build_award_key(position),
        IntegerAnswer(-MAX_POINTS, MAX_POINTS),
        f"Award for finishing {format_ordinal(position)}",
        default_points,
        audience=Audience.PLAYERS,
    )
    explanation = race_state.rules.build_explanation("finish", description, Term(points, "award"))
    if points != default_points:
        explanation = replace(explanation, basis=Basis.REFEREE)
    race_state.scores.append(Score(race_state.length, racer, points, description, explanation))
    text = (
        f"{car.name} crosses the line {format_ordinal(position)}: {format_count(points, 'point')}"
    )
    race_state.context.add_message(text, public=True, headline=True)


def _post_scores(race_state: RaceState) -> None:
    for score in race_state.scores:
        if score.racer is not None:
            race_state.context.add_posting(
                get_score_account(score.racer), score.points, score.explanation, public=True
            )


def _add_planted_event_notices(race_state: RaceState) -> None:
    for planted_event in race_state.planted_events.values():
        if race_state.rearmost <= planted_event.section <= len(race_state.road):
            note = f": {planted_event.note}" if planted_event.note else ""
            race_state.context.notices.append(
                f"{planted_event.road_event.name} waits on section {planted_event.section}{note}"
            )
