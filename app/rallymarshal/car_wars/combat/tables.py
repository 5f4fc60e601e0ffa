"""Schema of the rulebook in `tables/car-wars-combat/`, whose comments describe each figure."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Annotated, ClassVar

from msgspec import Meta

from rallymarshal.car_wars.combat.enums import Posture, TargetPart
from rallymarshal.car_wars.combat.table_rows import (
    BrakingRow,
    ControlRow,
    Count,
    CrashRow,
    DiceText,
    DifficultyRow,
    GrenadeType,
    HandWeapon,
    Measure,
    Modifier,
    Positive,
    ScatterRow,
    Skid,
    StunRow,
    Tactic,
)
from rallymarshal.car_wars.damage.tables import Fire, Ram, Rollover
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.rule_tables import RangeRow, Rulebook, RuleTable, validate_range_rows

DEFAULT_TACTIC = "balanced"


class Movement(RuleTable, frozen=True):
    speed_step: Measure
    phase_order: tuple[Count, Count, Count, Count, Count]
    reverse_divisor: Positive
    coasting_loss: Positive
    disabled_loss: Positive
    braking: tuple[BrakingRow, ...]
    antilock_surface_modifier: Modifier


class Reflexes(RuleTable, frozen=True):
    bonus_rolls: tuple[Count, ...]
    heavy_armor_modifier: Modifier


class Handling(RuleTable, frozen=True):
    min_status: Modifier
    min_recovery: Count
    fast_above: Count
    default_hc: Count
    untrained_loss: dict[VehicleKind, Count]
    off_road_loss: dict[VehicleKind, Count]
    tire_loss: Count
    wheel_loss: Count
    wound_modifier: Modifier
    surfaces: dict[str, Count]
    control: tuple[ControlRow, ...]


class Maneuvers(RuleTable, frozen=True):
    bend_step: Positive
    max_bend: Count
    drift: Count
    drift_distance: Measure
    steep_drift: Count
    steep_drift_distance: Measure
    swerve: Count
    bootlegger: Count
    bootlegger_tire_damage: DiceText
    stunt_speeds: tuple[Count, Count]
    t_stop_step: Positive
    t_stop_loss_step: Positive
    pivot_speed: Count
    skid_difficulty: Count
    skids: Annotated[tuple[Skid, ...], Meta(min_length=1)]
    off_road: Count
    reversing: Count
    substitute_driver: Count
    stunned_driver: Count
    blinded: Count
    aerodynamic_modifier: Modifier


class Hazards(RuleTable, frozen=True):
    hits: tuple[DifficultyRow, ...]
    driver_hit: Count
    debris: Count
    obstacle: Count
    debris_tire_damage: DiceText
    curb: Count
    pedestrian: Count
    twin_tire: Count
    last_tire: Count
    shocks_modifier: Modifier
    jump: Count
    jump_free_speed: Count
    jump_speed_step: Positive
    jump_distance_step: Positive
    jump_tire_roll: Count
    jump_tire_damage: Count
    debris_damage: Count
    obstacle_damage: Count


class OffRoad(RuleTable, frozen=True):
    free_speed: Count
    speed_step: Positive
    underbody_roll: Count
    tire_roll: Count
    damage: Count


class Crashes(RuleTable, frozen=True):
    base_difficulty: Count
    off_road_modifier: Modifier
    disabled_difficulty: Count
    riderless_modifier: Modifier
    table_1: tuple[CrashRow, ...]
    table_2: tuple[CrashRow, ...]
    spin_loss_step: Positive
    spin_tire_damage: DiceText
    roll_damage: DiceText
    burn_roll: Count
    vault_tire_damage: DiceText
    vault_occupant_damage: Count
    vault_distance: DiceText
    vault_faces: Count
    flip_difficulty: Count


class Collisions(RuleTable, frozen=True):
    sideswipe_divisor: Positive
    difficulty_step: Positive
    pedestrian_divisor: Positive
    object_thirds: Positive
    plate_factor: Count
    spike_damage: DiceText
    spike_pedestrian_factor: Count
    blade_damage: Count
    concussion_step: Positive
    aerodynamic_dp: Count


class Shooting(RuleTable, frozen=True):
    point_blank_range: Measure
    point_blank_modifier: Modifier
    range_step: Positive
    untrained_modifier: Modifier
    untrained_hand_modifier: Modifier
    sustained: Annotated[tuple[Modifier, ...], Meta(min_length=1)]
    target_at_rest_modifier: Modifier
    firer_at_rest_modifier: Modifier
    braced_modifier: Modifier
    speed_from: Count
    speed_step: Positive
    max_speed_penalty: Count
    end_modifiers: dict[VehicleKind, Modifier]
    side_modifiers: dict[VehicleKind, Modifier]
    parts: dict[TargetPart, Modifier]
    outside_arc_modifier: Modifier
    postures: dict[Posture, Modifier]
    scenery: dict[str, Modifier]
    visibility: dict[str, Modifier]
    intensified_night_modifier: Modifier
    blinded_modifier: Modifier
    smoke_distance: Measure
    painted_modifier: Modifier
    bad_surfaces: tuple[str, ...]
    bad_surface_modifier: Modifier
    airborne_modifier: Modifier
    driver_hand_modifier: Modifier
    passenger_hand_modifier: Modifier
    thrown_modifier: Modifier
    spike_gun_modifier: Modifier
    burst_damage: DiceText
    area_distance: Measure


class Ignition(RuleTable, frozen=True):
    component_roll: Count
    hot_component_roll: Count
    improved_armor_roll: Count
    suit_turns: Count
    explosion_roll: Count
    explosion_radius: Measure
    explosion_damage: DiceText
    explosion_debris: Count


class Counters(RuleTable, frozen=True):
    length: Measure
    width: Measure
    crossed_roll: Count
    adjacent_roll: Count
    spike_damage: DiceText
    mine_radius: Measure
    flaming_oil_difficulty: Count
    flaming_oil_turns: Count
    smoke_turns: Count
    paint_turns: Count
    painted_turns: Count


class Pedestrians(RuleTable, frozen=True):
    speed: Measure
    running_speed: Measure
    heavy_armor_speed_loss: Count
    sprint_gain: Count
    max_speed: Count
    sprint_turns: Count
    crawl_phases: tuple[Count, ...]
    boarding_turns: dict[VehicleKind, Count]
    starting_turns: Count
    seat_change_turns: Count
    jump_speed_loss: Count
    off_road_jump_speed_loss: Count
    spike_roll: Count
    spike_damage: DiceText
    oil_rolls: Annotated[tuple[Count, ...], Meta(min_length=1)]
    flaming_oil_damage: Count
    min_damage: Count
    load: Count
    heavy_armor_load: Count
    paramedic_roll: Count
    paramedic_turns: Count
    power_pack_load: Count = 3


class Throwing(RuleTable, frozen=True):
    to_hit: Count
    reach: Measure
    load: Count
    flight_phases: Positive
    max_fuse_turns: Positive
    fumble_roll: Count
    point_blank_squares: Count
    scatter: tuple[ScatterRow, ...]
    concussion_radius: Measure
    concussion_breach_modifier: Modifier
    concussion_wall_modifier: Modifier
    concussion: tuple[StunRow, ...]
    gas: tuple[StunRow, ...]
    flash_radius: Measure
    foam_roll: Count


class Road(RuleTable, frozen=True):
    lane_width: Measure
    off_road_lanes: Count
    vehicle_length: Measure
    widths: dict[VehicleKind, Measure]
    starting_gap: Measure
    section_step: Positive
    straight_sections: Count
    curve_roll: Count
    curve_degrees: Count
    debris_roll: Count
    getaway_gap: Measure
    counter_range: Measure
    max_turns: Count


class Automatic(RuleTable, frozen=True):
    min_hit_percent: Count
    max_closing_speed: Positive
    min_ram_speed: Count
    lookahead: Measure
    drop_range: Measure
    following_range: Measure
    max_idle_turns: Positive


class Switches(RuleTable, frozen=True):
    recovery_includes_reflexes: bool
    one_hazard_for_volley: bool
    concussion: bool
    half_grenade_damage: bool


class CombatRules(Rulebook, frozen=True, kw_only=True):
    game: ClassVar[str] = "car-wars-combat"

    movement: Movement
    reflexes: Reflexes
    handling: Handling
    maneuvers: Maneuvers
    hazards: Hazards
    off_road: OffRoad
    crashes: Crashes
    collisions: Collisions
    shooting: Shooting
    ignition: Ignition
    counters: Counters
    pedestrians: Pedestrians
    throwing: Throwing
    road: Road
    automatic: Automatic
    tactics: dict[str, Tactic]
    switches: Switches
    ram: Ram
    rollover: Rollover
    fire: Fire
    hand_weapons: dict[str, HandWeapon]
    grenades: dict[str, GrenadeType]

    def __post_init__(self) -> None:
        range_tables: dict[str, Sequence[RangeRow]] = {
            "braking": self.movement.braking,
            "control": self.handling.control,
            "hits": self.hazards.hits,
            "crash table 1": self.crashes.table_1,
            "crash table 2": self.crashes.table_2,
            "slow rams": self.ram.slow,
            "weights": self.ram.weights,
            "scatter": self.throwing.scatter,
            "concussion": self.throwing.concussion,
            "gas": self.throwing.gas,
        }
        for name, rows in range_tables.items():
            validate_range_rows(rows, name)
        keyed_tables: dict[str, tuple[Collection[str], type[StrEnum]]] = {
            "untrained_loss": (self.handling.untrained_loss, VehicleKind),
            "off_road_loss": (self.handling.off_road_loss, VehicleKind),
            "end_modifiers": (self.shooting.end_modifiers, VehicleKind),
            "side_modifiers": (self.shooting.side_modifiers, VehicleKind),
            "parts": (self.shooting.parts, TargetPart),
            "postures": (self.shooting.postures, Posture),
            "boarding_turns": (self.pedestrians.boarding_turns, VehicleKind),
            "widths": (self.road.widths, VehicleKind),
        }
        for name, (table, keys) in keyed_tables.items():
            if missing := [key for key in keys if key not in table]:
                raise ValueError(f"{name} has no entry for {missing[0]}")
        if DEFAULT_TACTIC not in self.tactics:
            raise ValueError(f"tactics has no entry for {DEFAULT_TACTIC}")
        results = {row.result for row in self.crashes.table_1}
        if any(row.next and row.next not in results for row in self.crashes.table_1):
            raise ValueError("next must be a result on crash table 1")
