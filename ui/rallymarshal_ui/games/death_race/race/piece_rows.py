"""The rows of the piece table: the racers, then the other pieces nearest first."""

from collections.abc import Iterable, Mapping
from enum import IntEnum

from rallymarshal.core.explanations import Explanation
from rallymarshal.core.money import format_money
from rallymarshal.core.rule_context import Question
from rallymarshal.core.rule_tables import find_range_row
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import format_count
from rallymarshal.games.death_race.rules import answer_keys
from rallymarshal.games.death_race.rules.game import format_racer_status
from rallymarshal.games.death_race.rules.result import Piece, RaceResult, RacerState
from rallymarshal.games.death_race.rules.tables import Rules
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell


class ColumnIndex(IntEnum):
    KEY, NAME, SECTION, DETAILS, SKILL, AGE, STATE = range(7)


COLUMNS = (
    Column("Key", 44),
    Column("Name", 210),
    Column("Section", 66, align_right=True),
    Column("Details"),
    Column("Skill", 52, align_right=True),
    Column("Age", 70, align_right=True),
    Column("Status", 190),
)


def format_piece_details(race: RaceResult, piece: Piece) -> str:
    bounty = race.racers[piece.racer].bounty if piece.racer else 0
    parts = (
        piece.weapon,
        "" if piece.worth is None else format_money(piece.worth),
        {True: "oncoming", False: "going away", None: ""}[piece.oncoming],
        "" if piece.mph is None else f"{piece.mph} mph",
        f"{format_money(bounty)} bounty" if bounty else "",
        f"{len(piece.living_people)} of {len(piece.people)} aboard"
        if len(piece.people) > 1
        else "",
    )
    return " · ".join(filter(None, parts))


def get_answer_key(piece: Piece, column_index: int) -> str | None:
    """Return the key of the roll shown in column `column_index` of `piece`, if there is one."""
    if column_index == ColumnIndex.AGE:
        return (piece.living_people or piece.people)[-1].id
    return answer_keys.build_skill_key(piece.id) if column_index == ColumnIndex.SKILL else None


def sort_targets(pieces: Iterable[Piece], section: int) -> list[Piece]:
    """Return `pieces` from `section` forward, then those behind it, each group nearest first."""
    return sorted(pieces, key=lambda piece: (piece.section < section, abs(piece.section - section)))


def build_piece_rows(
    race: RaceResult,
    entrant_infos: Mapping[int, EntrantInfo],
    rules: Rules,
    questions: Mapping[str, Question],
) -> list[Row]:
    cars = [piece for piece in race.pieces.values() if piece.racer]
    last_car_section = min((car.section for car in cars if car.racer in race.running), default=1)
    others = [piece for piece in race.pieces.values() if piece.in_play and not piece.racer]
    return [
        Row(
            piece.id,
            [
                Cell(
                    entrant_infos[piece.racer].number if piece.racer else piece.tag, "accent", True
                ),
                create_entrant_cell(entrant_infos[piece.racer])
                if piece.racer
                else Cell(piece.name),
                Cell(str(piece.section), "muted" if piece.gone else "text"),
                Cell(format_piece_details(race, piece), "muted"),
                Cell(str(piece.skill or ""), explanation=_explain_skill(piece, rules, questions)),
                _build_age_cell(piece, rules),
                _build_state_cell(race, piece, entrant_infos),
            ],
        )
        for piece in (*cars, *sort_targets(others, last_car_section))
    ]


def _explain_skill(
    piece: Piece, rules: Rules, questions: Mapping[str, Question]
) -> Explanation | None:
    question = questions.get(answer_keys.build_skill_key(piece.id))
    if question is None or question.value is None:
        return None
    return rules.build_explanation(
        "drive_skill", f"{question.value} on 1d6 gives drive skill {piece.skill}"
    )


def _build_age_cell(piece: Piece, rules: Rules) -> Cell:
    ages = [person.age for person in piece.living_people if person.age is not None]
    if not ages:
        return Cell("?" if piece.living_people else "", "faint", explanation="Hidden until scored.")
    age_ranges = [(age, find_range_row(rules.ages, age)) for age in ages]
    points_text = "\n".join(
        f"{age_range.name} of {age}: {format_count(age_range.points, 'point')}"
        for age, age_range in age_ranges
    )
    explanation = rules.build_explanation(
        "ages", f"{points_text}\nThe players don't see an age until it is scored."
    )
    return Cell(", ".join(map(str, ages)), "muted", explanation=explanation)


def _build_state_cell(
    race: RaceResult, piece: Piece, entrant_infos: Mapping[int, EntrantInfo]
) -> Cell:
    if piece.rammer is not None:
        explanation = f"{entrant_infos[piece.rammer].name} scores its kills."
        return Cell(
            "Out of control", "bad", True, entrant_infos[piece.rammer].name, explanation=explanation
        )
    if piece.racer is None:
        return Cell()
    racer = race.racers[piece.racer]
    if racer.id in race.at_risk:
        return Cell(
            "On the rearmost section",
            "warn",
            explanation="Laying the next section removes this one.",
        )
    return Cell(
        format_racer_status(racer).capitalize(),
        "good" if racer.state is RacerState.FINISHED else "muted",
    )
