"""The arithmetic of damage."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

_METAL_COLLISION_FACTOR = 3


class Absorption(NamedTuple):
    loss: int
    """The points that the layer loses."""
    excess: int
    """The damage that passes on."""


def absorb_damage(dp: int, damage: int) -> Absorption:
    loss = min(dp, damage)
    return Absorption(loss, damage - loss)


def absorb_laser_damage(dp: int, damage: int) -> Absorption:
    """Reflective plastic takes half. When it is breached, each of its points has stopped 2."""
    return Absorption(damage // 2, 0) if damage // 2 <= dp else Absorption(dp, damage - 2 * dp)


def absorb_metal_hit(metal: int, damage: int, faces: Sequence[int], is_burst: bool) -> Absorption:
    """Metal stops its value, then loses 1 for each 6 in faces, or each 5 or 6 of a burst weapon."""
    loss = sum(face >= (5 if is_burst else 6) for face in faces)
    return Absorption(min(loss, metal), max(damage - metal, 0))


def absorb_metal_collision(metal: int, damage: int) -> Absorption:
    """Metal stops 3 times its value, and loses a third of that but at most half, rounded up."""
    stopped = min(damage, _METAL_COLLISION_FACTOR * metal)
    return Absorption(
        min(halve_up(metal), -(-stopped // _METAL_COLLISION_FACTOR)), damage - stopped
    )


def split_collision_damage(
    damage: int, item_count: int, halved_indexes: Collection[int] = (), first_odd_index: int = 0
) -> list[int]:
    """Return even shares, with odd points from first_odd_index on. Safety seats halve theirs."""
    share, odd_count = divmod(damage, item_count)
    shares = [share + ((i - first_odd_index) % item_count < odd_count) for i in range(item_count)]
    return [amount // 2 if i in halved_indexes else amount for i, amount in enumerate(shares)]


def halve_up(value: int) -> int:
    return -(-value // 2)
