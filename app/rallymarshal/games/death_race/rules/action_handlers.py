"""Applies the referee's actions to a `RaceState`."""

from typing import assert_never

from msgspec.structs import replace

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Basis, Explanation, Term
from rallymarshal.core.rule_context import Audience
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.games.death_race.rules import answer_keys, setup
from rallymarshal.games.death_race.rules.race_state import RaceState
from rallymarshal.games.death_race.rules.result import (
    KillMethod,
    Person,
    Piece,
    PlantedEvent,
    RacerState,
    Score,
)
from rallymarshal.games.death_race.rules.setup import AnyRaceAction, Step
from rallymarshal.games.death_race.rules.tables import MAX_GROUP_SIZE, PieceType


def apply_action(race_state: RaceState, action: AnyRaceAction) -> None:
    """Apply `action` to `race_state`, or raise ValidationError if it is illegal in that state."""
    match action:
        case setup.Hit():
            _apply_hit(race_state, action)
        case setup.LoseControl():
            _apply_control_loss(race_state, action)
        case setup.RegainControl():
            piece = _get_out_of_control_piece(race_state, action.piece)
            race_state.update_piece(piece, rammer=None)
            race_state.context.add_message(f"{piece.name} is no longer out of control", public=True)
        case setup.RevokeDeath():
            _revoke_death(race_state, action.person)
        case setup.Move():
            race_state.require_on_table(action.section)
            race_state.update_piece(
                race_state.get_piece(action.piece), section=action.section, gone=False
            )
        case setup.RemovePiece():
            piece = race_state.get_piece(action.piece)
            if piece.racer is not None:
                raise ValidationError(
                    f"{piece.name} is a racer. Mark it as out of the race instead."
                )
            race_state.update_piece(piece, gone=True, rammer=None)
        case setup.AddOccupant():
            _add_occupant(race_state, race_state.get_piece(action.piece))
        case setup.SetState():
            _set_state(race_state, action)
        case setup.BreakTie():
            race_state.get_car(action.racer)
            tiebreak = max(racer.tiebreak for racer in race_state.racers.values()) + 1
            race_state.racers[action.racer] = replace(
                race_state.racers[action.racer], tiebreak=tiebreak
            )
        case setup.PlantEvent():
            if not race_state.rearmost <= action.section <= race_state.length:
                raise ValidationError(
                    f"The section must be {race_state.rearmost} to {race_state.length}, "
                    f"not {action.section}."
                )
            race_state.planted_events[action.id] = PlantedEvent(
                action.id, action.section, action.road_event, action.note
            )
        case setup.UnplantEvent():
            if race_state.planted_events.pop(action.id, None) is None:
                raise ValidationError(f"There is no planted event with id {action.id}.")
        case setup.SpawnPieces():
            _spawn_pieces(race_state, action)
        case setup.RedFlag():
            race_state.is_stopped = True
            race_state.context.add_message("The referee stops the race", public=True, headline=True)
        case _:
            assert_never(action)


def _get_out_of_control_piece(race_state: RaceState, piece_id: str) -> Piece:
    piece = race_state.get_piece(piece_id)
    if piece.rammer is None:
        raise ValidationError(f"{piece.name} isn't out of control.")
    return piece


def _attribute_kill(race_state: RaceState, hit: setup.Hit) -> tuple[int | None, KillMethod]:
    """Return the racer who scores `hit` (None for gunfire), and the effective kill method."""
    if hit.method is KillMethod.SHOT:
        return None, KillMethod.SHOT
    attacker = (
        _get_out_of_control_piece(race_state, hit.attacker)
        if hit.method is KillMethod.INDIRECT
        else race_state.get_piece(hit.attacker)
    )
    # An out-of-control piece scores for its rammer, even if it is another racer's car.
    if attacker.rammer is not None:
        return attacker.rammer, KillMethod.INDIRECT
    if attacker.racer is None:
        raise ValidationError(f"{attacker.name} isn't a racer, and only a racer can score.")
    if attacker.id == hit.piece:
        raise ValidationError(f"{attacker.name} can't ram itself.")
    return attacker.racer, KillMethod.RAMMED


def _describe_victim(piece: Piece) -> str:
    if piece.kind is PieceType.PEDESTRIAN:
        return piece.name
    seat = (
        "rider"
        if piece.kind is PieceType.BIKE
        else "driver"
        if len(piece.living_people) == 1
        else "crew"
    )
    return f"{piece.name} ({seat})"


def _apply_hit(race_state: RaceState, hit: setup.Hit) -> None:
    piece = race_state.get_piece(hit.piece)
    if not piece.living_people:
        raise ValidationError(f"{piece.name}: nobody is left alive, and each victim scores once.")
    racer, method = _attribute_kill(race_state, hit)
    person, description, points = piece.living_people[-1], _describe_victim(piece), 0
    explanation = Explanation(
        "Only ramming scores. A victim of gunfire is worth 0.", basis=Basis.RULE
    )
    if racer is not None:
        _publish_age(race_state, person)
        explanation = Explanation("The victim's age is still to be rolled.", basis=Basis.RULE)
        if person.age is not None:
            age_row = find_range_row(race_state.rules.ages, person.age)
            description, points = f"{description}, aged {person.age}", age_row.points
            explanation = race_state.rules.build_explanation(
                "ages", description, Term(points, age_row.name)
            )
    if hit.advances and racer is not None and method is KillMethod.RAMMED:
        _advance_rammer(race_state, racer, piece)
    _set_dead(race_state, piece, person.id, True)
    race_state.scores.append(
        Score(len(race_state.road), racer, points, description, explanation, method, person.id)
    )
    if len(piece.living_people) == 1 and piece.racer in race_state.running:
        race_state.set_state(piece.racer, RacerState.DESTROYED)
        race_state.last_occupant_ids.add(person.id)


def _advance_rammer(race_state: RaceState, racer: int, target: Piece) -> None:
    car = race_state.get_car(racer)
    race_state.update_piece(car, section=max(car.section, target.section))


def _publish_age(race_state: RaceState, person: Person) -> None:
    questions = race_state.context.questions
    questions[person.id] = replace(questions[person.id], audience=Audience.PLAYERS)


def _set_dead(race_state: RaceState, piece: Piece, person_id: str, is_dead: bool) -> None:
    people = tuple(replace(p, dead=is_dead) if p.id == person_id else p for p in piece.people)
    race_state.update_piece(piece, people=people)


def _revoke_death(race_state: RaceState, person_id: str) -> None:
    score = next((score for score in race_state.scores if score.person == person_id), None)
    if score is None:
        raise ValidationError(f"There is no recorded kill of “{person_id}” to remove.")
    race_state.scores.remove(score)
    piece = next(
        p
        for p in race_state.pieces.values()
        if any(occupant.id == person_id for occupant in p.people)
    )
    _set_dead(race_state, piece, person_id, False)
    racer = race_state.racers.get(piece.racer or 0)
    if racer and racer.state is RacerState.DESTROYED and person_id in race_state.last_occupant_ids:
        race_state.set_state(racer.id, RacerState.RUNNING)


def _apply_control_loss(race_state: RaceState, action: setup.LoseControl) -> None:
    piece, rammer = race_state.get_piece(action.piece), race_state.get_car(action.rammer)
    if piece.kind is PieceType.PEDESTRIAN:
        raise ValidationError(f"{piece.name} is on foot, and can't go out of control.")
    if piece.id == rammer.id:
        raise ValidationError(f"{piece.name} can't ram itself.")
    if action.advances:
        _advance_rammer(race_state, action.rammer, piece)
    race_state.update_piece(piece, rammer=action.rammer)
    race_state.context.add_message(f"{rammer.name} sends {piece.name} out of control", public=True)


def _add_occupant(race_state: RaceState, piece: Piece) -> None:
    if piece.kind is PieceType.PEDESTRIAN:
        raise ValidationError(f"{piece.name} is on foot, and can't have occupants.")
    if len(piece.people) >= MAX_GROUP_SIZE:
        raise ValidationError(
            f"{piece.name} already has the maximum of {MAX_GROUP_SIZE} occupants."
        )
    requester = race_state.create_requester(Step.NEWCOMERS)
    person = requester.request_person(piece.id, piece.kind, piece.name, len(piece.people) + 1)
    race_state.update_piece(piece, people=(*piece.people, person))


def _set_state(race_state: RaceState, action: setup.SetState) -> None:
    car, current_state = race_state.get_car(action.racer), race_state.racers[action.racer].state
    if current_state in (action.state, RacerState.FINISHED):
        raise ValidationError(f"{car.name} is already {current_state}.")
    if action.state is RacerState.FINISHED:
        raise ValidationError("A racer finishes only by crossing the line.")
    if action.state is RacerState.RUNNING and not car.living_people:
        raise ValidationError(f"Nobody is left alive to drive {car.name}.")
    race_state.set_state(action.racer, action.state)


def _spawn_pieces(race_state: RaceState, action: setup.SpawnPieces) -> None:
    race_state.require_on_table(action.section)
    road_event, pieces = action.road_event, []
    requester = race_state.create_requester(Step.NEWCOMERS)
    for number in range(1, road_event.count + 1):
        piece_id = answer_keys.build_spawn_key(action.spawn_number, number)
        name = road_event.name if road_event.count == 1 else f"{road_event.name} {number}"
        skill = (
            None
            if road_event.kind is PieceType.PEDESTRIAN
            else requester.request_skill(piece_id, name)
        )
        people = (requester.request_person(piece_id, road_event.kind, name),)
        pieces.append(Piece(piece_id, road_event.kind, name, action.section, people, skill=skill))
    race_state.add_pieces(pieces)
    if not action.is_announced:
        return
    section = race_state.road[action.section - 1]
    race_state.road[action.section - 1] = replace(
        section, events=(*section.events, road_event.name)
    )
    race_state.context.add_message(
        f"{road_event.name} on section {action.section}", public=True, headline=True
    )
