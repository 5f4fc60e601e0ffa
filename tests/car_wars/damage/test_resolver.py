import pytest
from msgspec.structs import replace

from rallymarshal.car_wars.damage.layout import Layout, Occupant
from rallymarshal.car_wars.damage.resolver import Attack, DamageResolver, DamageType
from rallymarshal.car_wars.vehicles import (
    DEFAULT_COMPARTMENTS,
    FACES,
    Armor,
    Design,
    Effect,
    Location,
    Part,
    Tire,
    VehicleKind,
)
from support.scripted_roller import ScriptedRoller

CAR = Design(
    armor=dict.fromkeys(FACES, Armor(4)),
    tires={"front left": Tire("PR", 9)},
    compartments=DEFAULT_COMPARTMENTS,
    parts=(
        Part("Plant", dp=8, location=Location.PLANT),
        Part("MG", dp=3, location=Location.FRONT),
        Part("MG 2", dp=3, location=Location.FRONT),
        Part("Guard", dp=5, effect=Effect.WHEELGUARD, amount=4, targets=("front left",)),
    ),
)
CREW = [Occupant("Ann", seat="Driver", armor_name="Suit", armor_dp=3)]


def create_resolver(sheet, *rolls, kind=VehicleKind.CAR, losses=None):
    return DamageResolver(Layout(kind, sheet, CREW), losses or {}, ScriptedRoller(*rolls), "hit")


def test_front_hit_passes_through_every_layer():
    report = create_resolver(CAR, "MG 2").hit_face(Location.FRONT, Attack(23))
    expected = {"front armor": 4, "MG 2": 3, "Plant": 8, "Suit": 3, "Ann": 3, "back armor": 2}
    assert report.losses == expected


def test_side_hit_selects_one_compartment():
    report = create_resolver(CAR, "crew").hit_face(Location.LEFT, Attack(8))
    assert report.losses == {"left armor": 4, "Suit": 3, "Ann": 1}


def test_destroyed_part_stops_nothing():
    resolver = create_resolver(CAR, "MG", losses={"front armor": 4, "MG": 3})
    assert resolver.hit_face(Location.FRONT, Attack(2)).losses == {"Plant": 2}


def test_side_collision_is_shared_and_ignores_body_armor():
    report = create_resolver(CAR, "plant").hit_face(Location.LEFT, Attack(11, DamageType.COLLISION))
    assert report.losses == {"left armor": 4, "Plant": 3, "Ann": 2, "right armor": 2}


def test_metal_stops_a_collision_and_loses_at_most_half():
    sheet = replace(CAR, armor={"front": Armor(metal=8)})
    report = create_resolver(sheet).hit_face(Location.FRONT, Attack(20, DamageType.COLLISION))
    assert (report.losses, report.is_armor_breached) == ({"front metal armor": 4}, False)


@pytest.mark.parametrize(
    ("amount", "expected"), [(7, {"top armor": 3}), (11, {"top armor": 4, "Plant": 3})]
)
def test_reflective_armor_halves_a_laser(amount, expected):
    resolver = create_resolver(replace(CAR, reflective_armor=True), "plant")
    assert resolver.hit_face(Location.TOP, Attack(amount, DamageType.LASER)).losses == expected


@pytest.mark.parametrize(
    ("roll", "expected"), [(4, {"Guard": 5, "front left tire": 1}), (5, {"front left tire": 6})]
)
def test_wheelguard_takes_the_hit_on_its_roll(roll, expected):
    assert create_resolver(CAR, roll).hit_tire("front left", Attack(6)).losses == expected


def test_unknown_layout_leaves_the_excess_unplaced():
    report = create_resolver(replace(CAR, compartments=())).hit_face(Location.BACK, Attack(9))
    assert (report.losses, report.unplaced) == ({"back armor": 4}, 5)


def test_cycle_side_hit_rerolls_a_missing_weapon():
    sheet = Design(compartments=DEFAULT_COMPARTMENTS, parts=CAR.parts[:1])
    resolver = create_resolver(sheet, 9, 6, kind=VehicleKind.CYCLE)
    assert resolver.hit_face(Location.LEFT, Attack(20)).losses == {"Plant": 8}
