"""What affects an area: scatter, and the damage of bursts, grenades and explosions."""

from collections.abc import Sequence

from msgspec.structs import replace

from rallymarshal.car_wars.combat.combatant import Combatant
from rallymarshal.car_wars.combat.decisions import Topic
from rallymarshal.car_wars.combat.enums import Posture
from rallymarshal.car_wars.combat.fight import Fight, Hit, Source
from rallymarshal.car_wars.combat.formulas.driving import SQUARE
from rallymarshal.car_wars.combat.formulas.shooting import find_scatter_row, get_scatter_squares
from rallymarshal.car_wars.combat.geometry import Box, find_face, get_box, measure_range
from rallymarshal.car_wars.combat.hits import roll_attack
from rallymarshal.car_wars.combat.table_rows import parse_dice
from rallymarshal.car_wars.vehicles import VehicleKind, WeaponStats
from rallymarshal.core.dice import Dice

_SCATTER_DIRECTIONS = {
    "right": (1, 0),
    "left": (-1, 0),
    "short": (0, -1),
    "long": (0, 1),
    "right, and short or long": (1, None),
    "left, and short or long": (-1, None),
}


def roll_scatter(
    fight: Fight,
    owner: Combatant,
    key: str,
    aim: Box,
    direction: int,
    needed: int,
    roll: int,
    is_point_blank: bool,
) -> Box:
    """Return where a shot or throw at aim lands. direction is that of its flight."""
    row = find_scatter_row(fight.rules, needed, roll)
    if row is None:
        return aim
    labels = list(_SCATTER_DIRECTIONS)
    right, long = _SCATTER_DIRECTIONS[
        labels[fight.choose_index(owner, f"{key}/direction", labels, "Direction of the scatter")]
    ]
    if long is None:
        long = (
            2 * fight.choose_index(owner, f"{key}/length", ("short", "long"), "Short or long?") - 1
        )

    def roll_shift(axis: str, sign: int) -> float:
        raw_roll = sign and fight.roll_dice(
            owner,
            f"{key}/{axis}",
            Dice(parse_dice(row.dice).count),
            f"Squares of scatter {axis} ({row.dice})",
        )
        return (
            sign
            * direction
            * SQUARE
            * get_scatter_squares(fight.rules, row, raw_roll, is_point_blank)
        )

    return Box(
        offset=aim.offset + roll_shift("sideways", right),
        position=aim.position + roll_shift("lengthways", long),
    )


def is_exposed(combatant: Combatant) -> bool:
    """Return whether its people are in the open: on foot and not in cover, or on a cycle."""
    if combatant.is_pedestrian:
        return combatant.state.posture is not Posture.IN_COVER
    return combatant.kind is VehicleKind.CYCLE


def list_within(
    fight: Fight,
    centre: Box,
    radius: float | None,
    candidates: Sequence[Combatant],
    key: str,
    label: str,
) -> list[Combatant]:
    """Return the candidates within radius. The referee may correct each near case."""
    if radius is None:
        return []
    ranges = [
        (c, measure_range(centre, get_box(fight, c)))
        for c in candidates
        if not c.state.has_exploded
    ]
    return [
        c
        for c, distance in ranges
        if distance <= radius + fight.rules.road.lane_width
        and fight.request_confirmation(
            c,
            Topic.BLAST,
            key,
            f'Is {c.name} within {radius:g}" of the {label}?',
            distance <= radius,
        )
    ]


def roll_blast_hit(
    fight: Fight,
    target: Combatant,
    centre: Box,
    dice: Dice,
    source: Source,
    key: str,
    person: str = "",
    percent: int = 100,
) -> Hit:
    """Return a hit on the person named, or else on the face toward centre."""
    key = fight.create_key(target, f"{key}/{person or 'blast'}")
    face = find_face(get_box(fight, target), target.facing, centre)
    attack = roll_attack(
        fight,
        target,
        None if person else face,
        key,
        dice,
        source.stats or WeaponStats(),
        f"Damage of the {source.label} to {person or target.name}",
    )

    volley = "" if person else source.label
    return Hit(
        key,
        target,
        replace(attack, amount=attack.amount * percent // 100),
        source,
        face,
        person,
        volley,
    )
