"""Runs every case in `worked/combat/*.json` through the rule code that the combat engine uses."""

import json
from pathlib import Path

import pytest

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.combat.enums import Arc, CollisionType, CrashResult, Posture, TargetPart
from rallymarshal.car_wars.combat.formulas import collisions, driving, shooting
from rallymarshal.car_wars.combat.state import PHASE_COUNT
from rallymarshal.car_wars.combat.table_rows import parse_dice
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.damage import formulas as damage_formulas
from rallymarshal.car_wars.damage.layout import Layout
from rallymarshal.car_wars.damage.resolver import DamageResolver
from rallymarshal.car_wars.vehicles import Design, Part, VehicleKind, WeaponStats
from rallymarshal.core.explanations import Term
from rallymarshal.core.rule_tables import load_rules

RULES, CATALOG = load_rules(CombatRules), load_rules(Catalog)
CASES = [
    pytest.param(case, id=f"{path.stem}/{case['name']}")
    for path in sorted((Path(__file__).parent / "worked" / "combat").glob("*.json"))
    for case in json.loads(path.read_text(encoding="utf-8"))
]
COMPUTERS = {
    **dict.fromkeys(("standard", "computer", "targeting"), "targeting-computer"),
    **dict.fromkeys(("hi_res", "hires", "high_res"), "hi-res-computer"),
}
FIRE_SOURCES = {"flaming_oil": "flaming-oil-jet", "phosphorus": "white-phosphorus"}
POSTURES = {
    **dict.fromkeys(("pedestrian", "standing_pedestrian"), Posture.STANDING),
    **dict.fromkeys(("braced_pedestrian", "pedestrian_braced"), Posture.BRACED),
    **dict.fromkeys(("prone", "prone_pedestrian", "pedestrian_prone"), Posture.PRONE),
    **dict.fromkeys(
        ("in_cover", "pedestrian_in_cover", "covered_pedestrian", "peering_pedestrian"),
        Posture.IN_COVER,
    ),
    **dict.fromkeys(("peering", "peering_from_cover", "pedestrian_peering"), Posture.IN_COVER),
}
BODIES = {"sidecar": "light-sidecar", "midsize": "mid-sized", "mid_size": "mid-sized"}
PARTS = dict.fromkeys(("cycle_rider", "cyclist"), "rider") | {"top": "trike_top", "wheel": "tire"}
ARCS = dict.fromkeys(("left", "right", "top", "underbody"), "side") | {"rear": "back"}
OTHER_VISIBILITY = {
    "blinded": RULES.shooting.blinded_modifier,
    **dict.fromkeys(("painted", "painted_windows"), RULES.shooting.painted_modifier),
    **dict.fromkeys(
        ("light_intensifiers", "night_with_light_intensifiers", "night_intensified"),
        RULES.shooting.intensified_night_modifier,
    ),
}


def get_catalog_id(aliases, name):
    return aliases.get(name, name.replace("_", "-"))


def parse_arc(name):
    return Arc(ARCS.get(name, name))


def get_turn_distances(speed, is_pedestrian=False):
    return [
        driving.get_phase_distance(RULES, speed, phase, is_pedestrian)
        for phase in range(1, PHASE_COUNT + 1)
    ]


def apply_difficulties(speed, status, difficulties):
    steps = []
    for difficulty in difficulties:
        status, target = driving.apply_difficulty(RULES, speed, status, difficulty)
        steps.append({"status": status, "target": target})
    return steps


def resolve_crash(table, roll, **inputs):
    total, row = driving.resolve_crash(
        RULES, table, roll, driving.list_crash_terms(RULES, **inputs)
    )
    return {
        "total": total,
        "result": row.result,
        "to_hit_modifier": row.to_hit,
        "requires_table_1": row.requires_table_1,
        "speed_loss": row.speed_loss,
        "tire_damage": row.tire_damage,
        "next": row.next,
    }


def resolve_collision(collision_type, speeds, weights, roll=0, ram_plates=(False, False)):
    kind = CollisionType({"sideswipe": "sideswipe_same"}.get(collision_type, collision_type))
    modifiers = [collisions.get_damage_modifier(RULES, weight) for weight in weights]
    result = collisions.resolve_collision(RULES, kind, speeds, modifiers)
    damage = collisions.get_collision_damage(RULES, kind, (roll, roll), modifiers, ram_plates)
    return result._asdict() | {"dice": str(result.dice), "damage": damage}


def resolve_object_collision(speed, weight, object_dp, roll, has_ram_plate=False):
    modifier = collisions.get_damage_modifier(RULES, weight)
    result = collisions.resolve_object_collision(
        RULES, CollisionType.HEAD_ON, speed, modifier, object_dp, roll, has_ram_plate
    )
    return result._asdict() | {"dice": str(collisions.get_ram_dice(RULES, speed))}


def create_motion(target_speed, firer_speed, target_arc, firer_arc, is_approaching=False):
    return shooting.RelativeMotion(
        target_speed, firer_speed, parse_arc(target_arc), parse_arc(firer_arc), is_approaching
    )


def get_size_modifier(target_type, arc):
    if target_type in POSTURES:
        return 0
    if target_type in RULES.shooting.scenery:
        return RULES.shooting.scenery[target_type]
    if target_type in VehicleKind:
        return shooting.get_size_modifier(RULES, VehicleKind(target_type), arc)
    body = CATALOG.bodies[get_catalog_id(BODIES, target_type)]
    return shooting.get_size_modifier(
        RULES, VehicleKind.CAR, arc, body.end_target_modifier, body.side_target_modifier
    )


def get_target_part(part, target_type, face):
    part = PARTS.get(part, part)
    if part == "trike_top" or (face == "top" and target_type.endswith("trike")):
        return shooting.get_trike_top_part(parse_arc(face))
    return part and TargetPart(part)


def get_to_hit_target(
    computer=None,
    target_type="car",
    face="side",
    part=None,
    speeds=None,
    visibility=(),
    skill=0,
    **inputs,
):
    has_intensifiers = "light_intensifiers" in visibility
    factors = shooting.ShotFactors(
        skill=RULES.shooting.untrained_modifier if skill in (None, "untrained") else skill,
        aid=CATALOG.accessories[get_catalog_id(COMPUTERS, computer)].amount if computer else 0,
        size=get_size_modifier(target_type, parse_arc(face)),
        posture=POSTURES.get(target_type),
        part=get_target_part(part, target_type, face),
        motion=speeds and create_motion(**speeds),
        visibility=tuple(
            name
            for name in visibility
            if name not in OTHER_VISIBILITY and not (name == "night" and has_intensifiers)
        ),
        other_terms=[Term(OTHER_VISIBILITY[n], n) for n in visibility if n in OTHER_VISIBILITY],
        **inputs,
    )
    return driving.sum_terms(shooting.list_to_hit_terms(RULES, factors))


def resolve_shot(roll, **inputs):
    target = get_to_hit_target(**inputs)
    return {"target": target, "is_hit": shooting.is_hit(roll, target)}


def apply_layered_damage(damage, layer_dp):
    layers = [Part(str(index), dp=dp) for index, dp in enumerate(layer_dp)]
    layout = Layout(VehicleKind.CAR, Design())
    layout.max_dp = {layer.name: layer.dp for layer in layers}
    resolver = DamageResolver(layout, {}, None, "")
    for layer in layers:
        damage = resolver.hit_item(layer.name, damage)
    remaining_dp = [layout.get_remaining_dp(resolver.report.losses, layer.name) for layer in layers]
    return {"remaining_dp": remaining_dp, "excess": damage}


def describe_metal(metal, absorption):
    return {
        "excess": absorption.excess,
        "metal": damage_formulas.absorb_damage(absorption.loss, metal).excess,
    }


def resolve_ignition(hits, turn, roll):
    def create_fire_points(hit_turn, source):
        entry = (CATALOG.weapons | RULES.grenades)[get_catalog_id(FIRE_SOURCES, source)]
        return shooting.create_fire_points(
            WeaponStats(fire_modifier=entry.fire_modifier, fire_turns=entry.fire_turns), hit_turn
        )

    points = shooting.sum_fire_points(
        [create_fire_points(*hit) for hit in hits if hit[0] <= turn], turn
    )
    return {"fire_points": points, "is_ignited": shooting.is_ignited(roll, points)}


def resolve_grenade_scatter(target, roll, distance_rolls=(), is_point_blank=False):
    if (row := shooting.find_scatter_row(RULES, target, roll)) is None:
        return {"dice_count": 0, "squares": [0 for _ in distance_rolls]}
    squares = [shooting.get_scatter_squares(RULES, row, r, is_point_blank) for r in distance_rolls]
    return {"dice_count": parse_dice(row.dice).count, "squares": squares}


FUNCTIONS = {
    **{
        function.__name__: function
        for function in (
            get_turn_distances,
            apply_difficulties,
            resolve_crash,
            resolve_collision,
            resolve_object_collision,
            get_to_hit_target,
            resolve_shot,
            apply_layered_damage,
            resolve_ignition,
            resolve_grenade_scatter,
        )
    },
    "recover_status": lambda **inputs: driving.recover_status(RULES, **inputs),
    "get_reflex_bonus": lambda **inputs: driving.get_reflex_bonus(RULES, **inputs),
    "get_control_target": lambda **inputs: driving.get_control_target(RULES, **inputs),
    "resolve_jump": lambda speed: driving.resolve_jump(RULES, speed)._asdict(),
    "select_worst_result": lambda results: driving.select_worst_result(map(CrashResult, results)),
    "get_crash_modifier": lambda speed: driving.find_control_row(RULES, speed).crash,
    "get_crash_roll_modifier": lambda **inputs: driving.sum_terms(
        driving.list_crash_terms(RULES, **inputs)
    ),
    "get_off_road_roll_count": lambda speed: driving.get_off_road_roll_count(RULES, speed),
    "get_damage_modifier": lambda weight: str(collisions.get_damage_modifier(RULES, weight)),
    "get_speed_modifier": lambda **inputs: driving.sum_terms(
        shooting.list_speed_terms(RULES, create_motion(**inputs))
    ),
    "get_area_damage": lambda roll, **inputs: shooting.get_area_damage(roll, **inputs),
    "split_collision_damage": lambda damage, item_count, safety_seat_indices=(): (
        damage_formulas.split_collision_damage(damage, item_count, safety_seat_indices)
    ),
    "apply_metal_collision": lambda metal, damage: describe_metal(
        metal, damage_formulas.absorb_metal_collision(metal, damage)
    ),
    "apply_metal_hit": lambda metal, dice, is_burst=False: describe_metal(
        metal, damage_formulas.absorb_metal_hit(metal, sum(dice), dice, is_burst)
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_worked_case(case):
    actual, expected = (
        json.loads(json.dumps(FUNCTIONS[case["function"]](**case["inputs"]))),
        case["expected"],
    )
    assert (
        {key: actual[key] for key in expected} if isinstance(expected, dict) else actual
    ) == expected
