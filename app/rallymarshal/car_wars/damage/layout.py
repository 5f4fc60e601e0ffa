"""What a record sheet can lose, and where each item is."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from rallymarshal.car_wars.vehicles import (
    Design,
    Effect,
    Location,
    Part,
    VehicleKind,
    get_armor_part_name,
    get_metal_part_name,
    get_tire_part_name,
)

AERODYNAMIC_EFFECTS_BY_FACE = {Location.FRONT: Effect.AIRDAM, Location.BACK: Effect.SPOILER}


class Occupant(Struct, frozen=True, omit_defaults=True):
    """A person aboard. name and armor_name are keys of losses, and differ from every part name."""

    name: str
    dp: int = 3
    seat: str = ""
    """The name of the sheet's driver, gunner or passenger entry that the person fills."""
    armor_name: str = ""
    armor_dp: int = 0
    has_impact_armor: bool = False
    has_fireproof_suit: bool = False


class Item(NamedTuple):
    """A part or a person that a hit can select."""

    name: str
    shields: tuple[str, ...] = ()
    """The component armor around it."""
    occupant: Occupant | None = None
    has_safety_seat: bool = False


class Layout:
    """Indexes a record sheet. It holds no damage, so it can be built once for each vehicle."""

    def __init__(
        self,
        kind: VehicleKind,
        sheet: Design,
        occupants: Sequence[Occupant] = (),
        *,
        are_guards_raised: bool = False,
    ) -> None:
        self.kind, self.sheet, self.occupants = kind, sheet, occupants
        self.max_dp = _compute_max_dp(sheet, occupants)
        """By name. An item whose DP is not known is missing."""
        self.has_roll_cage = any(part.effect is Effect.ROLL_CAGE for part in sheet.parts)
        self.raised_guards = list_retractable_guards(sheet) if are_guards_raised else []
        self.sidecar_items: list[Item] = []
        self._items: dict[Location | None, list[Item]] = {}
        for part in sheet.parts:
            if part.dp and part.location is not Location.CREW and not _is_shield(part):
                self._add_item(part, part.location, Item(part.name, self._list_shields(part.name)))
        seats = {part.name: part for part in sheet.parts}
        for occupant in occupants:
            has_safety_seat = bool(self.find_parts(occupant.seat, Effect.SAFETY_SEAT))
            item = Item(occupant.name, self._list_shields(occupant.seat), occupant, has_safety_seat)
            self._add_item(seats.get(occupant.seat), Location.CREW, item)

    def get_items(self, location: Location) -> Sequence[Item]:
        return self._items.get(location, ())

    def find_parts(self, target: str, *effects: Effect) -> list[Part]:
        """Return the parts with one of effects that serve the part or wheel named target."""
        return [p for p in self.sheet.parts if p.effect in effects and target in p.targets]

    def get_remaining_dp(self, losses: Mapping[str, int], name: str) -> int | None:
        """Return None if the item's DP is not known."""
        max_dp = self.max_dp.get(name)
        return None if max_dp is None else max(max_dp - losses.get(name, 0), 0)

    def is_breached(self, losses: Mapping[str, int], face: str) -> bool:
        """Return whether face has no armor left. Armor that is not known is intact."""
        plastic = self.get_remaining_dp(losses, get_armor_part_name(face))
        return plastic == 0 and not self.get_remaining_dp(losses, get_metal_part_name(face))

    def list_detached_parts(
        self, losses: Mapping[str, int], damaged_names: Collection[str]
    ) -> list[Part]:
        """Return the airdams and spoilers on each face that damage to damaged_names breached.

        losses includes that damage. A part that has an entry in losses is already lost.
        """
        return [
            part
            for face, effect in AERODYNAMIC_EFFECTS_BY_FACE.items()
            if not {get_armor_part_name(face), get_metal_part_name(face)}.isdisjoint(damaged_names)
            and self.is_breached(losses, face)
            for part in self.sheet.parts
            if part.effect is effect and not losses.get(part.name)
        ]

    def _list_shields(self, target: str) -> tuple[str, ...]:
        return tuple(part.name for part in self.find_parts(target, Effect.COMPONENT_ARMOR))

    def _add_item(self, part: Part | None, location: Location | None, item: Item) -> None:
        if part and part.is_in_sidecar:
            self.sidecar_items.append(item)
        else:
            self._items.setdefault(location, []).append(item)


def list_retractable_guards(sheet: Design) -> list[Part]:
    """Each retractor serves one pair of wheelguards, the front pair first."""
    pair_count = sum(part.effect is Effect.RETRACTABLE_GUARDS for part in sheet.parts)
    guards = [part for part in sheet.parts if part.effect is Effect.WHEELGUARD]
    return sorted(guards, key=lambda guard: not is_front_guard(guard))[: 2 * pair_count]


def is_front_guard(guard: Part) -> bool:
    return any(wheel.startswith(Location.FRONT) for wheel in guard.targets)


def _is_shield(part: Part) -> bool:
    return part.effect in (Effect.COMPONENT_ARMOR, Effect.WHEELGUARD, Effect.HUB)


def _compute_max_dp(sheet: Design, occupants: Sequence[Occupant]) -> dict[str, int]:
    """Personal gear on the sheet is excluded: a person's armor is that of their Occupant."""
    return {
        **{get_armor_part_name(face): armor.plastic for face, armor in sheet.armor.items()},
        **{get_metal_part_name(f): armor.metal for f, armor in sheet.armor.items() if armor.metal},
        **{get_tire_part_name(w): t.dp for w, t in sheet.tires.items() if t.dp is not None},
        **{p.name: p.dp for p in sheet.parts if p.dp and p.location is not Location.CREW},
        **{occupant.name: occupant.dp for occupant in occupants},
        **{o.armor_name: o.armor_dp for o in occupants if o.armor_name},
    }
