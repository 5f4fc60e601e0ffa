"""The mutable state of a race during evaluation, and the operations that keep it consistent."""

from collections.abc import Iterable
from itertools import count

from msgspec.structs import replace

from rallymarshal.core.checkpoints import copy_attributes
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.money import format_money
from rallymarshal.core.rule_context import RuleContext
from rallymarshal.games.death_race.rules import answer_keys
from rallymarshal.games.death_race.rules.result import (
    Piece,
    PlantedEvent,
    Racer,
    RacerState,
    Score,
    Section,
)
from rallymarshal.games.death_race.rules.road import DiceRequester
from rallymarshal.games.death_race.rules.setup import RaceStageInput, Step

_LETTERS = "ABCDEFGHJKLMNPQRSTUVWXYZ"  # I and O are omitted, as they resemble 1 and 0.
_INPUT_ATTRIBUTES = frozenset({"stage_input", "context", "rules", "road_rules"})
_STATUS_MESSAGES = {
    RacerState.DESTROYED: "is destroyed",
    RacerState.IMMOBILIZED: "is immobilized",
    RacerState.LEFT_BEHIND: "is left behind",
    RacerState.RUNNING: "is running again",
}


class RaceState:
    def __init__(self, stage_input: RaceStageInput, context: RuleContext) -> None:
        self.stage_input, self.context = stage_input, context
        self.rules, self.road_rules = stage_input.rules, stage_input.setup.road_rules
        self.length = stage_input.setup.terms.length
        self.road: list[Section] = []
        self.rearmost = 1
        self.racers: dict[int, Racer] = {}
        self.pieces: dict[str, Piece] = {}
        self.scores: list[Score] = []
        self.planted_events: dict[int, PlantedEvent] = {}
        self.last_occupant_ids: set[str] = set()
        """The ids of the people whose deaths destroyed a running car."""
        self.finisher_count = 0
        self.is_stopped = False
        self._next_letter = 0

    def copy_state(self, context: RuleContext) -> RaceState:
        """Return an independent copy that uses `context`."""
        duplicate = RaceState(self.stage_input, context)
        copy_attributes(self, duplicate, vars(self).keys() - _INPUT_ATTRIBUTES)
        return duplicate

    @property
    def sequence_index(self) -> int:
        """Sections laid plus racers finished. See `RaceAction.sequence_index`."""
        return len(self.road) + self.finisher_count

    @property
    def running(self) -> list[int]:
        return [racer.id for racer in self.racers.values() if racer.state is RacerState.RUNNING]

    @property
    def at_risk(self) -> tuple[int, ...]:
        """The running racers that laying the next section would leave behind."""
        laid_count = len(self.road)
        if (
            laid_count == self.length
            or laid_count - self.rearmost + 1 < self.road_rules.track.on_table
        ):
            return ()
        return tuple(
            racer for racer in self.running if self.get_car(racer).section == self.rearmost
        )

    def create_requester(
        self, step: Step, *, public: bool = True, entrant: int | None = None
    ) -> DiceRequester:
        """Set the context's step to `step`, and return a requester for its dice."""
        self.context.step = step
        return DiceRequester(self.road_rules, self.context, public, step is not Step.ROAD, entrant)

    def get_piece(self, piece_id: str) -> Piece:
        """Return the piece, or raise ValidationError if it is unknown or has left the table."""
        piece = self.pieces.get(piece_id)
        if piece is None:
            raise ValidationError(f"The piece “{piece_id}” isn't on the road.")
        if piece.gone and piece.rammer is None:
            raise ValidationError(f"{piece.name} is no longer on the table.")
        return piece

    def get_car(self, racer: int) -> Piece:
        if racer not in self.racers:
            raise ValidationError(f"Racer {racer} isn't in this race.")
        return self.pieces[answer_keys.build_racer_key(racer)]

    def update_piece(self, piece: Piece, **changes: object) -> None:
        self.pieces[piece.id] = replace(self.pieces[piece.id], **changes)

    def require_on_table(self, section: int) -> None:
        if not self.rearmost <= section <= len(self.road):
            raise ValidationError(
                f"Section {section} isn't on the table, which has sections "
                f"{self.rearmost} to {len(self.road)}."
            )

    def add_pieces(self, pieces: Iterable[Piece]) -> None:
        """Add `pieces` with unique tags.

        Tags cycle through the alphabet, so a freed tag isn't reused immediately.
        """
        used_tags = {piece.tag for piece in self.pieces.values() if piece.in_play}
        for piece in pieces:
            letters = _LETTERS[self._next_letter :] + _LETTERS[: self._next_letter]
            tags = (
                f"{letter}{cycle if cycle > 1 else ''}" for cycle in count(1) for letter in letters
            )
            tag = next(tag for tag in tags if tag not in used_tags)
            used_tags.add(tag)
            self._next_letter = _LETTERS.index(tag[0]) + 1
            self.pieces[piece.id] = replace(piece, tag=tag)

    def set_state(self, racer: int, state: RacerState) -> None:
        car, previous = self.get_car(racer), self.racers[racer]
        out_section_count = None if state is RacerState.RUNNING else len(self.road)
        self.racers[racer] = replace(previous, state=state, out_section_count=out_section_count)
        section = max(car.section, self.rearmost) if state is RacerState.RUNNING else car.section
        is_removed = state is RacerState.LEFT_BEHIND or section < self.rearmost
        self.update_piece(car, section=section, gone=is_removed)
        text = f"{car.name} {_STATUS_MESSAGES[state]} on section {section}"
        if previous.bounty and state is RacerState.DESTROYED:
            text += f", with a bounty of {format_money(previous.bounty)} to be claimed"
        self.context.add_message(text, public=True, headline=True)

    def lay_section(self, section: Section, pieces: Iterable[Piece]) -> None:
        """Append `section` with its `pieces`, and remove the rearmost if the table is full."""
        for racer in self.at_risk:
            self.set_state(racer, RacerState.LEFT_BEHIND)
        self._advance_field(section.number)
        self.road.append(section)
        self.rearmost = max(section.number - self.road_rules.track.on_table + 1, 1)
        for piece in list(self.pieces.values()):
            if piece.section < self.rearmost and not piece.gone:
                self.update_piece(piece, gone=True)
        self.add_pieces(pieces)

    def _advance_field(self, number: int) -> None:
        """Advance all running cars equally, until the leader can see section `number`.

        The referee lays a section only once the leader can see it.
        """
        cars = [self.get_car(racer) for racer in self.running]
        is_after_curve = bool(self.road and self.road[-1].turn)
        leader_section = number - (1 if is_after_curve else self.road_rules.track.in_view)
        shift = leader_section - max((car.section for car in cars), default=leader_section)
        for car in cars if shift > 0 else ():
            self.update_piece(car, section=car.section + shift)
