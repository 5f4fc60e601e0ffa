"""The item type and column definitions for the crew table."""

from collections.abc import Callable, Mapping
from enum import Enum

from msgspec import Struct

from rallymarshal.core.explanations import Explanation, Unit
from rallymarshal.core.text import format_count
from rallymarshal.storage.rows import Character
from rallymarshal_ui.games.death_rally.paddock.component_button import get_damage_tone
from rallymarshal_ui.models.cells import Cell, Column
from rallymarshal_ui.models.item_table import ItemColumn


class Condition(Enum):
    """In order of severity. The values are the labels."""

    FIT = "Fit"
    ALIVE = "Alive"
    """Privacy mode hides whether the character is wounded."""
    WOUNDED = "Wounded"
    KNOCKED_OUT = "Knocked out"
    CAPTIVE = "Captive"
    BODY_HELD = "Body held"
    DEAD = "Dead"


class Balance(Struct, frozen=True):
    amount: int
    unit: Unit
    explain: Callable[[], Explanation]


class Seat(Struct, frozen=True):
    vehicle_name: str
    is_driver: bool


class WornArmor(Struct, frozen=True):
    name: str
    remaining_dp: int | None
    max_dp: int | None


class CrewMember(Struct, frozen=True, kw_only=True):
    """Contains no data that privacy mode hides, so that sorting can't reveal any."""

    character: Character
    seat: Seat | None
    skill_levels: Mapping[str, int]
    prestige: Balance
    kills: Balance
    ace_rank: str
    condition: Condition
    wound_count: int
    wound_penalty: int
    """The levels that wounds subtract from every skill."""
    armor: WornArmor | None
    clone_counts: Mapping[str, int]
    is_data_hidden: bool


def create_balance_cell(balance: Balance, note: str = "") -> Cell:
    text, tone = balance.unit.format_amount(balance.amount), "text" if balance.amount else "faint"
    return Cell(text, tone, note=note, explanation=balance.explain)


def _create_seat_cell(member: CrewMember) -> Cell:
    if member.seat is None:
        return Cell("Support", "muted")
    return Cell("Driver" if member.seat.is_driver else "Gunner", note=member.seat.vehicle_name)


def _create_skills_cell(member: CrewMember) -> Cell:
    levels = member.skill_levels.items()
    text = ", ".join(f"{name} +{level}" if level else name for name, level in levels)
    return Cell(text, note=f"all −{member.wound_penalty}" * bool(member.wound_penalty and text))


def _create_armor_cell(member: CrewMember) -> Cell:
    if (armor := member.armor) is None:
        return Cell("" if member.is_data_hidden else "–", "faint")
    text = f"{armor.remaining_dp}/{armor.max_dp}" if armor.max_dp else "worn"
    return Cell(text, get_damage_tone(armor.remaining_dp, armor.max_dp), explanation=armor.name)


def _create_condition_cell(member: CrewMember) -> Cell:
    label = member.condition.value
    match member.condition:
        case Condition.CAPTIVE | Condition.BODY_HELD:
            return Cell(label, "bad", True, explanation="Press C to pay or refuse the ransom.")
        case Condition.DEAD:
            return Cell(label, "bad", True, explanation="Press C to activate a clone, if any.")
        case Condition.WOUNDED | Condition.KNOCKED_OUT:
            return Cell(label, "warn", explanation=format_count(member.wound_count, "wound"))
        case Condition.FIT | Condition.ALIVE:
            return Cell(label, "muted")


def _create_clones_cell(member: CrewMember) -> Cell:
    if member.is_data_hidden:
        return Cell("hidden", "faint")
    text = ", ".join(f"{count} {state}" for state, count in member.clone_counts.items())
    return Cell(text or "–", "muted")


CREW_COLUMNS: list[ItemColumn[CrewMember]] = [
    ItemColumn(Column("Character", 160), lambda member: Cell(member.character.name, bold=True)),
    ItemColumn(Column("Seat", 150), _create_seat_cell),
    ItemColumn(Column("Skills"), _create_skills_cell),
    ItemColumn(
        Column("Prestige", 66, align_right=True),
        lambda member: create_balance_cell(member.prestige),
        lambda member: member.prestige.amount,
    ),
    ItemColumn(
        Column("Kills", 92, align_right=True),
        lambda member: create_balance_cell(member.kills, member.ace_rank),
        lambda member: member.kills.amount,
    ),
    ItemColumn(
        Column("Armor", 60, align_right=True),
        _create_armor_cell,
        lambda member: member.armor.remaining_dp if member.armor else None,
    ),
    ItemColumn(
        Column("Condition", 100),
        _create_condition_cell,
        lambda member: list(Condition).index(member.condition),
    ),
    ItemColumn(
        Column("Clones", 116), _create_clones_cell, lambda member: sum(member.clone_counts.values())
    ),
]
