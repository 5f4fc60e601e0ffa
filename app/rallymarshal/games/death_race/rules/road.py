"""Generates the road from dice answers, one section at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from rallymarshal.core.answer_types import RollAnswer, TableRollAnswer
from rallymarshal.core.dice import Dice, RandomSource
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.money import format_money
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.core.rule_tables import RangeRow, find_range_row
from rallymarshal.core.text import format_count
from rallymarshal.games.death_race.rules import answer_keys
from rallymarshal.games.death_race.rules.result import Person, Piece, Section
from rallymarshal.games.death_race.rules.tables import (
    ContentsRow,
    ContentsType,
    Pedestrians,
    PieceType,
    Rules,
)

_D6 = Dice(1)


@dataclass(frozen=True)
class RerollingTableRoll(TableRollAnswer):
    """A table roll that rejects `excluded_faces` when typed, and rerolls them when rolled."""

    excluded_faces: frozenset[int]

    def validate_value(self, value: object) -> int:
        if (face := super().validate_value(value)) in self.excluded_faces:
            raise ValidationError(f"A {face} isn't valid on this roll. Roll that die again.")
        return face

    def roll_value(self, rng: RandomSource) -> int:
        while (face := super().roll_value(rng)) in self.excluded_faces:
            pass
        return face


@dataclass(frozen=True)
class DiceRequester:
    """Requests the dice of one section, racer or spawned piece. Unanswered dice yield None."""

    rules: Rules
    context: RuleContext
    public: bool
    rolls_with_step: bool = False
    entrant: int | None = None

    def request_roll(
        self, key: str, prompt: str, answer_type: RollAnswer, *, secret: bool = False
    ) -> int | None:
        audience = Audience.PLAYERS if self.public and not secret else Audience.REFEREE
        return self.context.request_answer(
            key,
            answer_type,
            prompt,
            audience=audience,
            rolls_with_step=self.rolls_with_step,
            entrant=self.entrant,
        )

    def request_mapped_roll[T](
        self,
        key: str,
        prompt: str,
        dice: Dice,
        map_roll: Callable[[int], T],
        format_value: Callable[[T], str],
    ) -> T | None:
        roll = self.request_roll(
            key, prompt, TableRollAnswer(dice, lambda total: format_value(map_roll(total)))
        )
        return None if roll is None else map_roll(roll)

    def request_table_row[RowT: RangeRow](
        self, key: str, prompt: str, rows: Sequence[RowT], format_value: Callable[[RowT], str]
    ) -> RowT | None:
        return self.request_mapped_roll(
            key, prompt, _D6, lambda roll: find_range_row(rows, roll), format_value
        )

    def request_parity(self, key: str, prompt: str, odd_label: str, even_label: str) -> bool | None:
        return self.request_mapped_roll(
            key,
            prompt,
            _D6,
            lambda roll: roll % 2 == 0,
            lambda is_even: even_label if is_even else odd_label,
        )

    def request_skill(self, piece_id: str, label: str) -> int | None:
        rows = self.rules.drive_skill
        row = self.request_table_row(
            answer_keys.build_skill_key(piece_id),
            f"{label}: drive skill",
            rows,
            lambda r: f"Skill {r.skill}",
        )
        return row.skill if row else None

    def request_person(
        self, piece_id: str, piece_type: PieceType, label: str, seat: int = 1
    ) -> Person:
        dice, key = self.rules.age_dice, answer_keys.build_age_key(piece_id, seat)
        answer_type = RollAnswer(
            Dice.from_notation(
                dice.pedestrian if piece_type is PieceType.PEDESTRIAN else dice.occupant
            )
        )
        prompt = f"{label}: age" if seat == 1 else f"{label}: age of occupant {seat}"
        return Person(key, self.request_roll(key, prompt, answer_type, secret=True))


def roll_section(
    requester: DiceRequester, previous_sections: Sequence[Section]
) -> tuple[Section, list[Piece]]:
    """Return the section after `previous_sections`, and its pieces.

    Both are incomplete while any of their dice are unanswered.
    """
    number = len(previous_sections) + 1
    if number <= requester.rules.track.opening_straights:
        return Section(number), []
    name, turn = _roll_shape(requester, previous_sections, number)
    contents, pieces = [], []
    for path, row in _roll_contents(requester, number):
        if group := _GroupGenerator(requester, number, path).roll_pieces(row):
            pieces += group
            contents.append(_summarize_group(row, group))
    return Section(number, name, turn, tuple(contents)), pieces


def _roll_shape(
    requester: DiceRequester, previous_sections: Sequence[Section], number: int
) -> tuple[str, int]:
    rules, title = requester.rules, f"Section {number}"
    if previous_sections[-1].turn:
        return "Straight", 0
    if not previous_sections[-1].name and not requester.public:
        return "", 0  # The previous shape is unknown. If it is a curve, no die is needed.
    shape = requester.request_table_row(
        answer_keys.build_section_key(number, "shape"),
        f"{title}: straight or curve",
        rules.shapes,
        lambda row: "Curve" if row.curve else "Straight",
    )
    if shape is None or not shape.curve:
        return "Straight" if shape else "", 0
    prompt = f"{title}: bend or corner"
    curve = requester.request_table_row(
        answer_keys.build_section_key(number, "curve"), prompt, rules.curves, lambda row: row.name
    )
    max_same_direction = rules.track.curves_one_way
    recent_directions = [section.turn > 0 for section in previous_sections if section.turn][
        -max_same_direction:
    ]
    is_right: bool | None
    if len(recent_directions) == max_same_direction and len(set(recent_directions)) == 1:
        is_right = not recent_directions[0]
    else:
        is_right = requester.request_parity(
            answer_keys.build_section_key(number, "side"),
            f"{title}: left or right",
            "Left",
            "Right",
        )
    if curve is None or is_right is None:
        return "", 0
    return curve.name, curve.degrees if is_right else -curve.degrees


def _roll_contents(requester: DiceRequester, number: int) -> list[tuple[str, ContentsRow]]:
    def map_roll(roll: int) -> ContentsRow:
        return find_range_row(
            requester.rules.contents, max(roll - requester.rules.switches.quiet_roads, 1)
        )

    path = answer_keys.build_section_key(number, "contents")
    prompt = f"Section {number}: what is on it"
    row = requester.request_mapped_roll(path, prompt, _D6, map_roll, lambda row: row.name)
    if row is None or row.holds is not ContentsType.TWICE:
        return [(path, row)] if row else []
    excluded_faces = frozenset(
        face for face in range(1, 7) if map_roll(face).holds is ContentsType.TWICE
    )
    answer_type = RerollingTableRoll(
        _D6, lambda r: "Roll again" if r in excluded_faces else map_roll(r).name, excluded_faces
    )
    rolls = {
        f"{path}/{ordinal_name}": requester.request_roll(
            f"{path}/{ordinal_name}", f"{prompt}, {ordinal_name} roll", answer_type
        )
        for ordinal_name in ("first", "second")
    }
    return [(key, map_roll(roll)) for key, roll in rolls.items() if roll is not None]


def _summarize_group(row: ContentsRow, group: Sequence[Piece]) -> str:
    if row.holds is ContentsType.VEHICLE:
        return group[0].name
    if row.holds is ContentsType.BIKES:
        return format_count(len(group), "bike")
    return format_count(
        len(group),
        f"{'lightly' if row.holds is ContentsType.LIGHT else 'heavily'} armed pedestrian",
    )


@dataclass(frozen=True)
class _GroupGenerator:
    """Generates the pieces for one roll on the contents table."""

    requester: DiceRequester
    section: int
    path: str

    def roll_pieces(self, row: ContentsRow) -> list[Piece]:
        # The path includes the contents type, so a corrected roll never reuses a victim's id.
        rules, path = self.requester.rules, f"{self.path}/{row.holds}"
        match row.holds:
            case ContentsType.LIGHT:
                return self._roll_pedestrians(path, rules.light_pedestrians)
            case ContentsType.HEAVY:
                return self._roll_pedestrians(path, rules.heavy_pedestrians)
            case ContentsType.BIKES:
                return self._roll_bikes(path)
            case ContentsType.VEHICLE:
                return [self._roll_vehicle(path)]
        return []

    def _format_label(self, noun: str) -> str:
        suffix = " (2nd)" * self.path.endswith("/second")  # Both rolls may give one type.
        return f"Section {self.section}{suffix}, {noun}"

    def _roll_piece_numbers(self, path: str, noun: str, dice: str) -> range:
        prompt = f"{self._format_label(noun)}: how many"
        answer_type = RollAnswer(Dice.from_notation(dice))
        piece_count = self.requester.request_roll(f"{path}/count", prompt, answer_type) or 0
        return range(1, piece_count + 1)

    def _roll_direction(self, path: str, noun: str) -> bool | None:
        prompt = f"{self._format_label(noun)}: direction"
        return self.requester.request_parity(f"{path}/direction", prompt, "Going away", "Oncoming")

    def _roll_pedestrians(self, path: str, table: Pedestrians) -> list[Piece]:
        pieces, piece_type = [], PieceType.PEDESTRIAN
        for number in self._roll_piece_numbers(path, "pedestrians", table.count):
            piece_id, label = f"{path}/{number}", self._format_label(f"pedestrian {number}")
            row = self.requester.request_table_row(
                f"{piece_id}/weapon", f"{label}: weapon", table.weapons, lambda r: r.name
            )
            people = (self.requester.request_person(piece_id, piece_type, label),)
            weapon = row.name if row else ""
            pieces.append(Piece(piece_id, piece_type, "Pedestrian", self.section, people, weapon))
        return pieces

    def _roll_bikes(self, path: str) -> list[Piece]:
        table, pieces = self.requester.rules.bikes, []
        numbers = self._roll_piece_numbers(path, "bikes", table.count)
        oncoming = self._roll_direction(path, "bikes")
        for number in numbers:
            piece_id, noun = f"{path}/{number}", f"bike {number}"
            worth = self.requester.request_mapped_roll(
                f"{piece_id}/worth",
                f"{self._format_label(noun)}: worth",
                Dice.from_notation(table.worth_dice),
                lambda roll: (roll + table.worth_plus) * table.worth_step,
                format_money,
            )
            pieces.append(
                self._roll_traffic_piece(piece_id, noun, PieceType.BIKE, "Bike", worth, oncoming)
            )
        return pieces

    def _roll_vehicle(self, path: str) -> Piece:
        row = self.requester.request_table_row(
            f"{path}/model",
            f"{self._format_label('vehicle')}: model",
            self.requester.rules.vehicles,
            lambda row: f"{row.name} {format_money(row.worth)}",
        )
        name, worth = (row.name, row.worth) if row else ("Vehicle", None)
        oncoming = self._roll_direction(path, "vehicle")
        return self._roll_traffic_piece(path, "vehicle", PieceType.VEHICLE, name, worth, oncoming)

    def _roll_traffic_piece(
        self,
        piece_id: str,
        noun: str,
        piece_type: PieceType,
        name: str,
        worth: int | None,
        oncoming: bool | None,
    ) -> Piece:
        table, label = self.requester.rules.traffic, self._format_label(noun)
        mph = self.requester.request_mapped_roll(
            f"{piece_id}/speed",
            f"{label}: speed",
            Dice.from_notation(table.speed_dice),
            lambda roll: roll * table.mph_per_pip,
            lambda mph: f"{mph} mph",
        )
        skill = self.requester.request_skill(piece_id, label)
        people = (self.requester.request_person(piece_id, piece_type, label),)
        return Piece(
            piece_id, piece_type, name, self.section, people, "", worth, oncoming, mph, skill
        )
