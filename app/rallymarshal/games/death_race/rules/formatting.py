"""Descriptions of the referee's actions, for the log, undo labels and the timeline."""

from typing import assert_never

from rallymarshal.games.death_race.rules import answer_keys, setup
from rallymarshal.games.death_race.rules.result import KillMethod, RaceResult


def describe_action(race: RaceResult, action: setup.AnyRaceAction) -> str:
    """Describe `action`, given the result `race` from before it. No secret age is included."""

    def format_piece_name(piece_id: str) -> str:
        piece = race.pieces.get(piece_id)
        return "someone" if piece is None else piece.name + f" ({piece.tag})" * bool(piece.tag)

    def format_racer_name(racer: int) -> str:
        return format_piece_name(answer_keys.build_racer_key(racer))

    match action:
        case setup.Hit(method=KillMethod.SHOT):
            return f"{format_piece_name(action.piece)} is shot"
        case setup.Hit():
            verb = "rams" if action.method is KillMethod.RAMMED else "kills"
            return f"{format_piece_name(action.attacker)} {verb} {format_piece_name(action.piece)}"
        case setup.LoseControl():
            rammer_name = format_racer_name(action.rammer)
            return f"{rammer_name} rams {format_piece_name(action.piece)} out of control"
        case setup.RegainControl():
            return f"Clear the credit on {format_piece_name(action.piece)}"
        case setup.RevokeDeath():
            descriptions = (
                score.description for score in race.scores if score.person == action.person
            )
            return f"Remove kill: {next(descriptions, 'unknown victim')}"
        case setup.Move():
            return f"Move {format_piece_name(action.piece)} to section {action.section}"
        case setup.RemovePiece():
            return f"{format_piece_name(action.piece)} leaves the road"
        case setup.AddOccupant():
            return f"Add an occupant to {format_piece_name(action.piece)}"
        case setup.SetState():
            return f"Mark {format_racer_name(action.racer)} as {action.state}"
        case setup.BreakTie():
            return f"{format_racer_name(action.racer)} is furthest on its section"
        case setup.PlantEvent():
            return f"Plant {action.road_event.name} on section {action.section}"
        case setup.UnplantEvent():
            event_names = (
                planted_event.road_event.name
                for planted_event in race.planted_events
                if planted_event.id == action.id
            )
            return f"{next(event_names, 'An event')} is no longer planted"
        case setup.SpawnPieces():
            return f"Bring {action.road_event.name} onto section {action.section}"
        case setup.RedFlag():
            return "Stop the race"
        case _:
            assert_never(action)
