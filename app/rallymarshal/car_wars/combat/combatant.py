"""A combatant in play: its setup, its state, and what follows from the two."""

from collections.abc import Mapping

from msgspec import Struct

from rallymarshal.car_wars.combat.enums import CrashResult, Equipment, Motion, Presence, Role
from rallymarshal.car_wars.combat.formulas.driving import is_at_least
from rallymarshal.car_wars.combat.setup import CombatantSetup, PersonSetup
from rallymarshal.car_wars.combat.state import FightState, PersonState
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.damage.crashes import is_disabled_by_wheel_loss
from rallymarshal.car_wars.damage.layout import Layout, Occupant, list_retractable_guards
from rallymarshal.car_wars.vehicles import (
    POWER_PLANT,
    Effect,
    Location,
    Part,
    VehicleKind,
    WeaponFamily,
    WeaponStats,
    get_tire_part_name,
    is_weapon,
    list_wheels,
)
from rallymarshal.core.errors import ValidationError


class TurnData(Struct):
    start_speed: float = 0
    has_changed_speed: bool = False
    has_moved: bool = False
    has_driven: bool = False
    has_tried_recovery: bool = False
    acted: set[str] = set()
    """The people who have spent their firing action."""
    fired: set[str] = set()
    """The weapons that have fired."""
    aim_modifier: int = 0
    is_aim_banned: bool = False
    ignition_roll: int = 0
    """The highest 1d6 on which this turn's damage to a component starts a fire."""


class PhaseData(Struct):
    has_moved: bool = False
    travel: float = 0
    """The signed change of position in this phase's move."""
    has_maneuvered: bool = False
    has_fired: bool = False
    has_met_debris: bool = False
    is_on_oil: bool = False
    difficulty: int = 0
    damage: int = 0
    has_shed_obstacle: bool = False


class Person:
    def __init__(self, setup: PersonSetup, state: PersonState, seat: str, owner: Combatant) -> None:
        self.setup, self.state, self.seat, self.name = setup, state, seat, setup.name
        self._owner = owner

    @property
    def wounds(self) -> int:
        return self._owner.state.losses.get(self.name, 0)

    @property
    def is_dead(self) -> bool:
        return self.wounds >= self.setup.dp and not self.state.is_saved

    @property
    def is_conscious(self) -> bool:
        return self.wounds < max(self.setup.dp - 1, 1)

    @property
    def is_able(self) -> bool:
        return self.state.stunned_until < self._owner.fight_state.clock and self.is_conscious

    def get_skill(self, level: int | None, untrained: int = 0) -> int:
        """Return level, or untrained if it is None, with the modifier for a wound."""
        wound_modifier = self._owner.rules.handling.wound_modifier if self.wounds else 0
        return (untrained if level is None else level) + wound_modifier


class Combatant:
    def __init__(
        self,
        rules: CombatRules,
        setup: CombatantSetup,
        fight_state: FightState,
        people: Mapping[str, PersonSetup],
    ) -> None:
        self.rules, self.setup, self.fight_state = rules, setup, fight_state
        self.state = fight_state.combatants[setup.id]
        self.id, self.name, self.sheet = setup.id, setup.name, setup.sheet
        self.is_pedestrian = setup.kind is None
        self.kind = setup.kind or VehicleKind.CAR
        """Not meaningful for a pedestrian."""
        self.turn, self.phase = TurnData(self.state.speed), PhaseData()
        self.wheels = list_wheels(self.kind, self.sheet) if setup.kind else ()
        parts = self.sheet.parts
        self.weapons = {p.name: p for p in parts if is_weapon(p)}
        self.plant = next((p for p in parts if p.category == POWER_PLANT), None)
        self.accessories: dict[Effect | None, list[Part]] = {}
        for part in parts:
            self.accessories.setdefault(part.effect, []).append(part)
        self.links = {p.name: p for p in parts if p.effect in (Effect.LINK, Effect.SMART_LINK)}
        self.index_crew(people)
        self.index_tires()

    def index_crew(self, people: Mapping[str, PersonSetup]) -> None:
        """Rebuild crew and layout. Call it when someone gets in or out, or guards move."""
        self.crew: list[Person] = []
        taken = {people[name].seat for name in self.state.crew}
        for name, state in self.state.crew.items():
            seats = (part.name for part in self.accessories.get(Effect(state.role), ()))
            seat = people[name].seat or next((s for s in seats if s not in taken), "")
            taken.add(seat)
            self.crew.append(Person(people[name], state, seat, self))
        self.layout = Layout(
            self.kind,
            self.sheet,
            [_create_occupant(p) for p in self.crew],
            are_guards_raised=Equipment.GUARDS not in self.state.lowered_equipment,
        )

    def index_tires(self) -> None:
        """Recompute flat_wheels and is_disabled. Call it when a tire's DP changes."""
        self.flat_wheels = [w for w in self.wheels if self.is_destroyed(get_tire_part_name(w))]
        self.is_disabled = bool(self.flat_wheels) and is_disabled_by_wheel_loss(
            self.kind, self.wheels, self.flat_wheels
        )

    def get_person(self, name: str) -> Person:
        for person in self.crew:
            if person.name == name:
                return person
        raise ValidationError(f"{self.name} has nobody named “{name[:60]}”.")

    def get_remaining_dp(self, name: str) -> int | None:
        return self.layout.get_remaining_dp(self.state.losses, name)

    def is_destroyed(self, name: str) -> bool:
        return self.get_remaining_dp(name) == 0

    def is_breached(self, face: str) -> bool:
        return self.layout.is_breached(self.state.losses, face)

    def has_accessory(self, effect: Effect) -> bool:
        return any(
            part.name not in self.state.lost_accessories and not self.is_destroyed(part.name)
            for part in self.accessories.get(effect, ())
        )

    def get_remaining_shots(self, weapon: Part) -> int | None:
        """Return None for a weapon that needs no ammunition, or whose capacity is not known."""
        if weapon.shots is None:
            return None
        return max(weapon.shots - self.state.shots_fired.get(weapon.name, 0), 0)

    def get_weapon_stats(self, weapon: Part) -> WeaponStats | None:
        """Return the figures of the next shot, or None if the sheet has none."""
        fired = self.state.shots_fired.get(weapon.name, 0)
        for load in weapon.loads:
            if (fired := fired - load.shots) < 0:
                return load.stats
        return weapon.loads[-1].stats if weapon.loads else None

    def find_weapon_fault(self, weapon: Part) -> str:
        """Return why weapon can't fire for the rest of the fight, or an empty string."""
        if self.state.has_exploded or self.is_destroyed(weapon.name):
            return "is destroyed"
        if self.get_remaining_shots(weapon) == 0:
            return "is empty"
        is_laser = weapon.loads and weapon.loads[0].stats.family is WeaponFamily.LASER
        if is_laser and not self.has_power and not self.has_accessory(Effect.LASER_BATTERY):
            return "has no power"
        return ""

    def list_equipment(self) -> list[Equipment]:
        """Return what a firing action can raise or lower."""
        return [Equipment.TURRET] * self.sheet.has_pop_up_turret + [Equipment.GUARDS] * bool(
            list_retractable_guards(self.sheet)
        )

    def list_working_weapons(self) -> list[str]:
        return [name for name, part in self.weapons.items() if not self.find_weapon_fault(part)]

    @property
    def has_power(self) -> bool:
        return self.plant is None or not self.is_destroyed(self.plant.name)

    @property
    def driver(self) -> Person | None:
        """The person who is driving, if anyone is able to."""
        substitute = self.state.substitute
        for person in self.crew:
            if person.name == substitute if substitute else person.state.role is Role.DRIVER:
                if substitute in self.turn.acted:
                    return None
                if person.is_able:
                    return person
        return None

    @property
    def is_steered_from_sidecar(self) -> bool:
        """Whether the substitute driver has no throttle or brakes."""
        return bool(self.state.substitute) and self.kind is VehicleKind.CYCLE

    @property
    def driving_skill(self) -> int:
        driver = self.driver
        return driver.get_skill(driver.setup.driving) if driver else 0

    @property
    def reflex_bonus(self) -> int:
        return self.state.reflex_bonus if self.driver and not self.state.substitute else 0

    @property
    def facing(self) -> int:
        return -self.state.direction if self.state.is_reversing else self.state.direction

    @property
    def is_out_of_control(self) -> bool:
        return self.state.motion is not Motion.NORMAL or is_at_least(
            self.state.crash, CrashResult.SPINOUT
        )

    @property
    def is_overturned(self) -> bool:
        return self.state.is_wrecked and self.state.quarter_turns != 0

    @property
    def is_present(self) -> bool:
        return self.state.presence is not Presence.LEFT

    @property
    def can_move(self) -> bool:
        """Whether it can still move under its own power, now or with a change of driver."""
        is_drivable = not self.state.is_wrecked and not self.is_disabled and self.has_power
        return is_drivable and any(person.is_conscious for person in self.crew)

    @property
    def can_fire(self) -> bool:
        """Whether a weapon on its sheet works, and has someone to fire it."""
        return (
            not self.is_overturned
            and any(p.is_conscious and p.state.role is not Role.PASSENGER for p in self.crew)
            and any(not self.find_weapon_fault(part) for part in self.weapons.values())
        )

    @property
    def is_fighting(self) -> bool:
        return self.state.presence is Presence.ACTIVE and not self.state.is_killed

    def get_covered_arcs(self, weapon: Part) -> tuple[Location, ...]:
        location = weapon.location
        if self.is_pedestrian or location is None or location is Location.TURRET:
            return SIDES
        if self.kind is VehicleKind.TRIKE and location in (Location.LEFT, Location.RIGHT):
            return location, Location.FRONT
        return (location,)


SIDES = (Location.FRONT, Location.BACK, Location.LEFT, Location.RIGHT)


def _create_occupant(person: Person) -> Occupant:
    setup = person.setup
    return Occupant(
        setup.name,
        setup.dp,
        person.seat,
        setup.armor_name if setup.armor_dp else "",
        setup.armor_dp,
        has_impact_armor=Effect.IMPACT_ARMOR in setup.gear,
        has_fireproof_suit=Effect.FIREPROOF_SUIT in setup.gear,
    )
