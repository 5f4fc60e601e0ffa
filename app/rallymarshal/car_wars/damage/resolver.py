"""Places one hit, collision or turn of fire on a vehicle, layer by layer."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum

from msgspec import Struct

from rallymarshal.car_wars.damage.formulas import (
    Absorption,
    absorb_damage,
    absorb_laser_damage,
    absorb_metal_collision,
    absorb_metal_hit,
    halve_up,
    split_collision_damage,
)
from rallymarshal.car_wars.damage.layout import Item, Layout
from rallymarshal.car_wars.roller import Roller
from rallymarshal.car_wars.vehicles import (
    SIDECAR_PREFIX,
    Effect,
    Location,
    VehicleKind,
    get_armor_part_name,
    get_metal_part_name,
    get_tire_part_name,
    get_wheel_names,
)
from rallymarshal.core.dice import Dice

SIDECAR_SIDE = Location.RIGHT

_OPPOSITE_FACES = {
    Location.FRONT: Location.BACK,
    Location.BACK: Location.FRONT,
    Location.LEFT: Location.RIGHT,
    Location.RIGHT: Location.LEFT,
    Location.TOP: Location.UNDERBODY,
    Location.UNDERBODY: Location.TOP,
}
_1D6, _2D6 = Dice(1), Dice(2)
_WHEEL_HIT_ROLL = 11
_SIDECAR_HIT_ROLL = 5
_CYCLE_RIDER_ROLL, _CYCLE_PLANT_ROLL, _CYCLE_WEAPON_ROLL = 5, 7, 10


class DamageType(StrEnum):
    WEAPON = "weapon"
    BURST = "burst"
    LASER = "laser"
    COLLISION = "collision"
    ROLL = "roll"


class Attack(Struct, frozen=True):
    amount: int
    type: DamageType = DamageType.WEAPON
    faces: tuple[int, ...] = ()
    """The damage dice, which decide what metal armor loses to a weapon."""
    is_flame: bool = False
    bypasses_armor: bool = False
    """If true, the selected item's component armor and body armor stop none of it."""

    @property
    def is_shared(self) -> bool:
        return self.type in (DamageType.COLLISION, DamageType.ROLL)


class DamageReport(Struct):
    losses: dict[str, int] = {}
    """The points that each item lost, by name, in the order that they were hit."""
    is_armor_breached: bool = False
    unplaced: int = 0
    """Damage that got inside a vehicle whose layout is not known. The referee must place it."""
    overkilled: list[str] = []
    """The occupants who took more damage than they had DP left."""


class DamageResolver:
    """Resolves damage against previous_losses, which it never changes. report holds the result.

    Every roll's key starts with key. Use one resolver for each attack.
    """

    def __init__(
        self, layout: Layout, previous_losses: Mapping[str, int], roller: Roller, key: str
    ) -> None:
        self.report = DamageReport()
        self._layout, self._previous_losses = layout, previous_losses
        self._roller, self._key = roller, key

    def hit_face(
        self, face: Location, attack: Attack, *, can_hit_wheel: bool = True
    ) -> DamageReport:
        """face is one of the six, or TURRET for a shot that picks the turret."""
        layout = self._layout
        has_turret = bool(layout.get_items(Location.TURRET))
        is_trike_top = layout.kind is VehicleKind.TRIKE and face is Location.TOP
        if can_hit_wheel and (wheel := self._roll_for_single_wheel(face, attack)):
            return self.hit_tire(wheel, attack)
        if face is Location.TURRET or (is_trike_top and has_turret and not attack.is_shared):
            excess = self._hit_outer_armor(Location.TOP, attack)
            self._hit_items(Location.TURRET, layout.get_items(Location.TURRET), excess, attack)
        elif not layout.sheet.compartments:
            self.report.unplaced = self._hit_outer_armor(face, attack)
        elif layout.kind is VehicleKind.CYCLE:
            self._hit_cycle(face, attack)
        else:
            self._hit_interior(face, self._hit_outer_armor(face, attack), attack)
        return self.report

    def hit_sidecar(self, face: str, attack: Attack) -> DamageReport:
        """Hit the sidecar's armor, then one random item. face starts with SIDECAR_PREFIX."""
        excess = self._hit_outer_armor(face, attack)
        self._hit_items("sidecar item", self._layout.sidecar_items, excess, attack)
        return self.report

    def hit_tire(self, wheel: str, attack: Attack) -> DamageReport:
        """Roll for the wheel's guard and hub, and put what passes them on the tire."""
        amount = attack.amount
        for guard in self._layout.find_parts(wheel, Effect.WHEELGUARD, Effect.HUB):
            is_raised = guard in self._layout.raised_guards
            if amount and not is_raised and self._get_remaining_dp(guard.name):
                roll = self._roll_total(
                    f"guard/{guard.name}", _1D6, f"{guard.name} of the {wheel} tire"
                )
                amount = self.hit_item(guard.name, amount) if roll <= guard.amount else amount
        self.hit_item(get_tire_part_name(wheel), amount)
        return self.report

    def hit_occupant(self, name: str, attack: Attack) -> DamageReport:
        """Hit one person directly, through any component armor and body armor."""
        items = *self._layout.get_items(Location.CREW), *self._layout.sidecar_items
        self._hit_selected(next(i for i in items if i.name == name), attack.amount, attack)
        return self.report

    def hit_item(self, name: str, amount: int) -> int:
        """Damage the item, and return the excess. An item of unknown DP takes it all."""
        dp = self._get_remaining_dp(name)
        return self._record_loss(name, absorb_damage(amount if dp is None else dp, amount))

    def _get_remaining_dp(self, name: str) -> int | None:
        dp = self._layout.get_remaining_dp(self._previous_losses, name)
        return dp and dp - self.report.losses.get(name, 0)

    def _record_loss(self, name: str, absorption: Absorption) -> int:
        if absorption.loss:
            self.report.losses[name] = self.report.losses.get(name, 0) + absorption.loss
        return absorption.excess

    def _roll_total(self, key: str, dice: Dice, prompt: str) -> int:
        return self._roller.roll_total(f"{self._key}/{key}", dice, prompt)

    def _choose_index(self, key: str, labels: Sequence[str], prompt: str) -> int:
        return self._roller.choose_index(f"{self._key}/{key}", labels, prompt)

    def _roll_for_single_wheel(self, face: Location, attack: Attack) -> str | None:
        layout = self._layout
        wheels = get_wheel_names(layout.kind, layout.sheet.wheels, layout.sheet.is_reversed)
        if attack.is_shared or face not in wheels:  # A single wheel is named for its end.
            return None
        roll = self._roll_total("wheel", _2D6, f"Does the hit strike the {face} wheel?")
        return str(face) if roll >= _WHEEL_HIT_ROLL else None

    def _hit_outer_armor(self, face: str, attack: Attack) -> int:
        excess = self._hit_armor(face, attack.amount, attack)
        self.report.is_armor_breached = excess > 0
        return excess

    def _hit_armor(self, face: str, amount: int, attack: Attack) -> int:
        sheet, is_laser = self._layout.sheet, attack.type is DamageType.LASER
        if face not in sheet.armor:
            # A manual vehicle's armor may be unknown. Any other face without armor is open.
            is_open = sheet.compartments or (
                self._layout.kind is VehicleKind.CYCLE and face not in ("front", "back")
            )
            return amount if is_open else self.hit_item(get_armor_part_name(face), amount)
        metal_name, plastic_name = get_metal_part_name(face), get_armor_part_name(face)
        if amount and (metal := self._get_remaining_dp(metal_name)):
            if attack.is_shared:
                absorption = absorb_metal_collision(metal, amount)
            else:
                amount = amount // 2 if is_laser and sheet.reflective_metal else amount
                is_burst = attack.type is DamageType.BURST
                absorption = absorb_metal_hit(metal, amount, attack.faces, is_burst)
            amount = self._record_loss(metal_name, absorption)
        plastic = self._get_remaining_dp(plastic_name)
        if plastic and is_laser and sheet.reflective_armor:
            return self._record_loss(plastic_name, absorb_laser_damage(plastic, amount))
        return self.hit_item(plastic_name, amount)

    def _hit_interior(self, face: Location, amount: int, attack: Attack) -> None:
        layout, far_face = self._layout, _OPPOSITE_FACES[face]
        if layout.has_roll_cage and attack.is_shared:
            amount = 0 if attack.type is DamageType.ROLL else halve_up(amount)
        amount = self._hit_items(face, list(self._iter_face_items(face)), amount, attack)
        compartments = layout.sheet.compartments
        if face in (Location.FRONT, Location.BACK):
            for location in compartments if face is Location.FRONT else compartments[::-1]:
                amount = self._hit_items(location, layout.get_items(location), amount, attack)
        else:
            shares = self._distribute_damage("compartment", compartments, amount, attack)
            amount = sum(
                self._hit_items(location, layout.get_items(location), share, attack)
                for location, share in zip(compartments, shares, strict=True)
            )
        amount = self._hit_items(far_face, list(self._iter_face_items(far_face)), amount, attack)
        self._hit_armor(far_face, amount, attack)

    def _iter_face_items(self, face: Location) -> Iterator[Item]:
        yield from self._layout.get_items(face)
        if face is Location.TOP:
            yield from self._layout.get_items(Location.TURRET)

    def _distribute_damage(
        self,
        key: str,
        labels: Sequence[str],
        amount: int,
        attack: Attack,
        halved_indexes: Sequence[int] = (),
    ) -> list[int]:
        """Return a share for each label: even for a collision, or else all to a random one."""
        if attack.is_shared:
            has_odd_points = amount % len(labels) > 0
            first = self._choose_index(key, labels, "Odd points of damage") if has_odd_points else 0
            return split_collision_damage(amount, len(labels), halved_indexes, first)
        index = self._choose_index(key, labels, f"What takes {amount} damage?") if amount else 0
        return [amount * (i == index) for i in range(len(labels))]

    def _hit_items(self, key: str, items: Sequence[Item], amount: int, attack: Attack) -> int:
        if not items or not amount:
            return amount
        seats = [index for index, item in enumerate(items) if item.has_safety_seat]
        shares = self._distribute_damage(key, [item.name for item in items], amount, attack, seats)
        pairs = zip(items, shares, strict=True)
        return sum(self._hit_selected(item, share, attack) for item, share in pairs)

    def _hit_selected(self, item: Item, amount: int, attack: Attack) -> int:
        for shield in () if attack.bypasses_armor else item.shields:
            amount = self.hit_item(shield, amount)
        occupant = item.occupant
        if occupant and occupant.has_fireproof_suit and attack.is_flame:
            amount //= 2
        if occupant and occupant.armor_name and not attack.bypasses_armor:
            if not attack.is_shared:
                amount = self.hit_item(occupant.armor_name, amount)
            elif occupant.has_impact_armor and self._get_remaining_dp(occupant.armor_name):
                amount = self.hit_item(occupant.armor_name, amount // 2)
        excess = self.hit_item(item.name, amount)
        if occupant and excess:
            self.report.overkilled.append(item.name)
        return excess

    def _hit_cycle(self, face: Location, attack: Attack) -> None:
        layout, sidecar_spaces = self._layout, self._layout.sheet.sidecar_spaces
        is_sidecar_side = sidecar_spaces > 0 and face is SIDECAR_SIDE
        if (
            is_sidecar_side
            and self._roll_total("sidecar", _1D6, "Sidecar hit?") >= _SIDECAR_HIT_ROLL
        ):
            self.hit_sidecar(SIDECAR_PREFIX + face, attack)
            return
        amount = self._hit_outer_armor(face, attack)
        excess = self._hit_cycle_part(amount, attack) if amount else 0
        is_sidecar_beyond = sidecar_spaces > 0 and face is _OPPOSITE_FACES[SIDECAR_SIDE]
        if not (excess and is_sidecar_beyond):
            return
        if (
            self._roll_total("sidecar", _1D6, "Does the excess reach the sidecar?")
            <= sidecar_spaces
        ):
            excess = self._hit_armor(SIDECAR_PREFIX + face, excess, attack)
            self._hit_items("sidecar item", layout.sidecar_items, excess, attack)

    def _hit_cycle_part(self, amount: int, attack: Attack) -> int:
        layout, attempt = self._layout, 1
        weapons = [*layout.get_items(Location.FRONT), *layout.get_items(Location.BACK)]
        while True:
            roll = self._roll_total(f"cycle/{attempt}", _2D6, f"What takes {amount} damage?")
            if roll <= _CYCLE_PLANT_ROLL:
                location = Location.CREW if roll <= _CYCLE_RIDER_ROLL else Location.PLANT
                return self._hit_items(location, layout.get_items(location), amount, attack)
            if roll > _CYCLE_WEAPON_ROLL:
                wheels = get_wheel_names(layout.kind)
                wheel = wheels[self._choose_index("tire", wheels, "Which tire?")]
                return self.hit_item(get_tire_part_name(wheel), amount)
            if weapons:
                return self._hit_items("weapon", weapons, amount, attack)
            attempt += 1
