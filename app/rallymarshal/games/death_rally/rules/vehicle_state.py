"""A vehicle's losses and crew, read from the ledger in the form that the damage resolver takes."""

from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from rallymarshal.car_wars.damage import crashes
from rallymarshal.car_wars.damage.layout import Occupant
from rallymarshal.car_wars.vehicles import (
    AERODYNAMIC_EFFECTS,
    FACES,
    POWER_PLANT,
    SIDECAR_PREFIX,
    Design,
    Effect,
    Part,
    VehicleKind,
    get_armor_part_name,
    get_metal_part_name,
    get_tire_part_name,
    has_known_weapons,
    is_weapon,
    list_wheels,
)
from rallymarshal.core.explanations import Term
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.ledger import Balances, OwnerType
from rallymarshal.games.death_rally.rules.accounts import (
    get_lost_wheel_account,
    get_shots_fired_account,
    get_wounds_account,
)
from rallymarshal.games.death_rally.rules.setup import Car, Suit
from rallymarshal.games.death_rally.rules.tables import Rules

DRIVER, GUNNER = "driver", "gunner"

_SEAT_EFFECTS = (Effect.DRIVER, Effect.GUNNER, Effect.PASSENGER)


def compute_losses(vehicle_id: int, design: Design, balances: Balances) -> Counter[str]:
    """Return the points lost by part name.

    File format 1 recorded a face's metal and plastic in one account, so a loss that exceeds the
    plastic counts against the metal.
    """
    losses = Counter(
        {
            account.detail: amount
            for account, amount in balances.items()
            if account.id == vehicle_id and account[:2] == ("damage", OwnerType.VEHICLE)
        }
    )
    for face, armor in design.armor.items():
        if armor.metal and (excess := losses[get_armor_part_name(face)] - armor.plastic) > 0:
            losses[get_armor_part_name(face)] -= excess
            losses[get_metal_part_name(face)] += excess
    return losses


def list_faces(kind: VehicleKind, design: Design) -> tuple[str, ...]:
    """Return the faces that can have armor, including a sidecar's."""
    default_faces = FACES[:2] if kind is VehicleKind.CYCLE else FACES
    faces = (face for face in FACES if face in default_faces or face in design.armor)
    return *faces, *(face for face in design.armor if face.startswith(SIDECAR_PREFIX))


def is_sheet_complete(kind: VehicleKind, design: Design) -> bool:
    """Return whether the armor of every face and the DP of every tire are known."""
    return design.armor.keys() >= set(list_faces(kind, design)) and all(
        wheel in design.tires and design.tires[wheel].dp for wheel in list_wheels(kind, design)
    )


def is_sheet_newly_complete(kind: VehicleKind, old_design: Design, design: Design) -> bool:
    """Return whether this edit turns damage tracking on by default."""
    return is_sheet_complete(kind, design) and not is_sheet_complete(kind, old_design)


def list_flat_wheels(design: Design, losses: Mapping[str, int]) -> list[str]:
    return [
        wheel
        for wheel, tire in design.tires.items()
        if tire.dp and losses.get(get_tire_part_name(wheel), 0) >= tire.dp
    ]


def list_lost_wheels(vehicle_id: int, design: Design, balances: Balances) -> tuple[str, ...]:
    """Return the wheels that were shot off with their tires, and have not been replaced."""
    return tuple(
        wheel
        for wheel in list_flat_wheels(design, compute_losses(vehicle_id, design, balances))
        if balances.get(get_lost_wheel_account(vehicle_id, get_tire_part_name(wheel)), 0) > 0
    )


def list_lost_accessories(design: Design, losses: Mapping[str, int]) -> tuple[str, ...]:
    """Return the spoilers and airdams that went with their armor. A loss of 1 records that."""
    return tuple(
        part.name
        for part in design.parts
        if part.effect in AERODYNAMIC_EFFECTS and losses.get(part.name, 0) > 0
    )


def is_part_destroyed(part: Part, losses: Mapping[str, int]) -> bool:
    """Return False for a part whose DP is unknown."""
    return bool(part.dp and losses.get(part.name, 0) >= part.dp)


def list_working_weapons(vehicle_id: int, design: Design, balances: Balances) -> list[Part]:
    """Return the weapons that are not known to be destroyed or empty."""
    losses = compute_losses(vehicle_id, design, balances)
    return [
        part
        for part in filter(is_weapon, design.parts)
        if not is_part_destroyed(part, losses)
        and not (
            part.shots
            and balances.get(get_shots_fired_account(vehicle_id, part.name), 0) >= part.shots
        )
    ]


def is_unarmed(vehicle_id: int, design: Design, balances: Balances) -> bool:
    """Return whether no weapon can fire. A manual sheet that lists none counts as armed."""
    return has_known_weapons(design) and not list_working_weapons(vehicle_id, design, balances)


def is_disabled(kind: VehicleKind, design: Design, losses: Mapping[str, int]) -> bool:
    """Return whether wheel loss makes the vehicle undrivable. A sidecar's wheel doesn't count."""
    flat_wheels = list_flat_wheels(design, losses)
    return crashes.is_disabled_by_wheel_loss(kind, list_wheels(kind, design), flat_wheels)


def find_destroyed_plant(design: Design, losses: Mapping[str, int]) -> Part | None:
    """Return a destroyed power plant, unless the sheet also lists one that works."""
    plants = [part for part in design.parts if part.category == POWER_PLANT]
    is_powerless = all(is_part_destroyed(part, losses) for part in plants)
    return plants[0] if plants and is_powerless else None


def apply_existing_damage(rules: Rules, car: Car, balances: Balances) -> Car:
    """Return `car` with the effects of its lost tires and parts, and its crew's wounds."""
    design = car.design or Design()
    losses = compute_losses(car.vehicle, design, balances)
    wheels = list_wheels(car.kind, design)
    if lost_names := list_lost_accessories(design, losses):
        intact_effects = (part.effect for part in design.parts if part.name not in lost_names)
        if set(AERODYNAMIC_EFFECTS).isdisjoint(intact_effects):
            car = replace(car, hc_fast=None)
    is_active = any(
        part.effect is Effect.ACTIVE_SUSPENSION and not is_part_destroyed(part, losses)
        for part in design.parts
    )
    tireless, wheelless = crashes.split_bare_corners(
        wheels,
        list_flat_wheels(design, losses),
        () if is_active else list_lost_wheels(car.vehicle, design, balances),
    )
    wounded = tuple(member for member in car.crew if balances.get(get_wounds_account(member)))
    penalties = (
        Term(len(tireless) * rules.handling.bare_corner_loss, "destroyed tire"),
        Term(len(wheelless) * rules.handling.lost_wheel_loss, "lost wheel"),
        Term(rules.wounds.skill_loss * (car.driver in wounded), "wounded"),
    )
    return replace(
        car,
        is_disabled=is_disabled(car.kind, design, losses)
        or find_destroyed_plant(design, losses) is not None,
        penalties=tuple(term for term in penalties if term.amount),
        wounded=wounded,
    )


def build_occupants(
    rules: Rules,
    design: Design,
    crew: Mapping[str, CharacterId | None],
    suits: Mapping[CharacterId, Suit],
    balances: Balances,
) -> dict[CharacterId, Occupant]:
    """Return the people of `crew`, which is keyed by DRIVER and GUNNER, with their remaining DP."""
    seats = [
        part.name for effect in _SEAT_EFFECTS for part in design.parts if part.effect is effect
    ]
    seats_by_role = dict(zip((DRIVER, GUNNER), seats, strict=False))
    occupants = {}
    for role, character_id in crew.items():
        if character_id is not None:
            suit = suits.get(character_id)
            occupants[character_id] = Occupant(
                role,
                max(rules.wounds.dead - balances.get(get_wounds_account(character_id), 0), 1),
                seats_by_role.get(role, ""),
                f"{role}'s body armor" if suit else "",
                suit.dp if suit else 0,
                suit is not None and suit.is_impact_armor,
            )
    return occupants
