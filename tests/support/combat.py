"""Combatants and dice for the tests of the combat engine."""

from msgspec.structs import replace

from rallymarshal.car_wars.combat import actions as a
from rallymarshal.car_wars.combat.engine import apply_action, begin_turn, create_fight
from rallymarshal.car_wars.combat.enums import Role
from rallymarshal.car_wars.combat.setup import CombatantSetup, Conditions, FightSetup, PersonSetup
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.roller import RandomRoller
from rallymarshal.car_wars.vehicles import (
    DEFAULT_COMPARTMENTS,
    FACES,
    Armor,
    Counter,
    Design,
    Effect,
    Load,
    Location,
    Part,
    Tire,
    VehicleKind,
    WeaponFamily,
    WeaponStats,
    get_wheel_names,
)
from rallymarshal.core.dice import Dice, create_rng
from rallymarshal.core.rule_tables import load_rules

RULES = load_rules(CombatRules)
MG = WeaponStats(to_hit=7, damage=Dice(1), is_area=True)
ROCKET = WeaponStats(WeaponFamily.ROCKET, 8, Dice(2), burst_radius=2, is_volatile=True)
FLAME = WeaponStats(
    WeaponFamily.FLAME, 6, Dice(1), max_range=10, fire_modifier=4, fire_turns=3, is_volatile=True
)
LASER = WeaponStats(WeaponFamily.LASER, 6, Dice(3), fire_modifier=1)
MINES = WeaponStats(WeaponFamily.DROPPED, None, Dice(2), Dice(1), counter=Counter.MINES)
SPIKES = WeaponStats(WeaponFamily.DROPPED, None, Dice(1), counter=Counter.SPIKES)
SMOKE = WeaponStats(WeaponFamily.DROPPED, counter=Counter.SMOKE)
OIL = WeaponStats(WeaponFamily.DROPPED, counter=Counter.OIL)
FLAMING_OIL = WeaponStats(
    WeaponFamily.DROPPED,
    None,
    Dice(1, 6, -2),
    Dice(1, 6, -2),
    fire_modifier=3,
    fire_turns=2,
    counter=Counter.FLAMING_OIL,
)


def create_weapon(name, stats, location=Location.FRONT, shots=20):
    return Part(name, "weapon", 3, shots=shots, location=location, loads=(Load(stats, shots),))


LINKED_GUNS = (
    create_weapon("MG", MG),
    create_weapon("MG 2", MG),
    Part("Link", effect=Effect.LINK, targets=("MG", "MG 2")),
)


def create_car(
    number,
    position,
    speed=60,
    parts=LINKED_GUNS,
    armor=20,
    kind=VehicleKind.CAR,
    has_gunner=False,
    **changes,
):
    name = ("Ajax", "Bolt", "Comet", "Dart")[number - 1]
    sheet = Design(
        tires=dict.fromkeys(get_wheel_names(kind), Tire("PR", 9)),
        armor=dict.fromkeys(FACES[:2] if kind is VehicleKind.CYCLE else FACES, Armor(armor)),
        parts=(Part("Plant", "power plant", 8, location=Location.PLANT), *parts),
        compartments=DEFAULT_COMPARTMENTS,
        acceleration=10,
    )
    crew = (
        PersonSetup(f"{name} driver"),
        *[PersonSetup(f"{name} gunner", Role.GUNNER, gunner=1, paramedic=0)] * has_gunner,
    )
    setup = CombatantSetup(
        number,
        name,
        name,
        kind,
        sheet,
        crew,
        5000,
        3,
        top_speed=120,
        speed=speed,
        position=position,
    )
    return replace(setup, **changes)


def create_walker(number, position, offset=1, **person):
    crew = (PersonSetup(f"Fan {number}", handgunner=0, **person),)
    return CombatantSetup(
        number, f"Fan {number}", "fans", None, crew=crew, position=position, offset=offset
    )


class SuffixRoller:
    """Answers with the raw roll of the first suffix that matches the key, or else all threes."""

    def __init__(self, rolls):
        self.rolls, self.keys = rolls, []

    def find_roll(self, key, default):
        self.keys.append(key)
        return next((roll for suffix, roll in self.rolls.items() if key.endswith(suffix)), default)

    def roll_total(self, key, dice, prompt):
        return self.find_roll(key, 3 * dice.count) + dice.modifier

    def roll_faces(self, key, dice, prompt):
        return self.find_roll(key, (3,) * dice.count)

    def choose_index(self, key, labels, prompt):
        return self.find_roll(key, 0) if len(labels) > 1 else 0


class KeyedRoller:
    """Rolls depend only on the seed, the turn and the key, as the product's dice do."""

    def __init__(self, seed):
        self.seed, self.turn = seed, 1

    def __getattr__(self, method):
        return lambda key, *args: getattr(
            RandomRoller(create_rng(self.seed, self.turn, key)), method
        )(key, *args)


def start_fight(*combatants, rolls=None, rules=RULES, decider=None, **conditions):
    setup = FightSetup(combatants, Conditions(**{"has_curves": False} | conditions))
    fight = create_fight(rules, setup, None, SuffixRoller(rolls or {}), decider=decider)
    begin_turn(fight)
    return fight


def play_actions(fight, *actions):
    """Apply actions, beginning turns as needed, and return the texts of their events."""
    texts = []
    for action in actions:
        if not fight.is_turn_open:
            begin_turn(fight)
        event_count = len(fight.events)
        apply_action(fight, action)
        texts += [event.text for event in fight.events[event_count:]]
    return texts


NEXT, FINISH = a.NextPhase(), a.FinishTurn()


def start_duel(**options):
    return start_fight(create_car(1, 0), create_car(2, 6), **options)


def get_state(fight, number):
    return fight.state.combatants[number]


HIT = {"to hit": 11}


def create_metal_car(face, speed, parts=()):
    car = create_car(1, 0, speed, parts)
    return replace(car, sheet=replace(car.sheet, armor=car.sheet.armor | {face: Armor(20, 15)}))
