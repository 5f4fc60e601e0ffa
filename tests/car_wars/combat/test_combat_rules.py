"""House rules, invalid actions, fight endings, replay and spoilers. A die not given shows 3."""

import pytest
from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.combat import actions as a
from rallymarshal.car_wars.combat.designed import apply_design
from rallymarshal.car_wars.combat.engine import replay_turn, replay_turn_in_context
from rallymarshal.car_wars.combat.enums import CounterKind, ManeuverType
from rallymarshal.car_wars.combat.lineup import find_escaping
from rallymarshal.car_wars.combat.public_view import redact_fight
from rallymarshal.car_wars.combat.reminders import list_reminders
from rallymarshal.car_wars.combat.setup import CombatantSetup, Conditions, FightSetup, PersonSetup
from rallymarshal.car_wars.combat.state import Attacker
from rallymarshal.car_wars.combat.summary import summarize_fight
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.design.stat_line.parser import parse_stat_line
from rallymarshal.car_wars.vehicles import Armor, Design, Effect, Location, Part, VehicleKind
from rallymarshal.core.errors import OverrideRequiredError, ValidationError
from rallymarshal.core.rule_context import Audience, RuleContext
from rallymarshal.core.rule_tables import get_default_tables, get_rule_metadata, load_rules
from support.combat import (
    FINISH,
    HIT,
    LINKED_GUNS,
    NEXT,
    ROCKET,
    RULES,
    SuffixRoller,
    create_car,
    create_metal_car,
    create_walker,
    create_weapon,
    get_state,
    play_actions,
    start_duel,
    start_fight,
)


def test_every_table_has_an_about_entry():
    tables = get_default_tables(RULES.game)
    assert set(get_rule_metadata(RULES.game)) == {
        *tables,
        *(f"switches.{s}" for s in tables["switches"]),
    } - {"switches"}


@pytest.mark.parametrize(
    "house_rules",
    [
        {"shooting.range_step": 0},
        {"crashes.roll_damage": "lots"},
        {"handling.control": []},
        {"road.widths": {}},
    ],
)
def test_invalid_house_rule_is_refused(house_rules):
    with pytest.raises(ValidationError):
        load_rules(CombatRules, house_rules)


@pytest.mark.parametrize(
    ("actions", "error_type", "message"),
    [
        ([a.ChangeSpeed(1, 65), a.ChangeSpeed(1, 70)], ValidationError, "already changed speed"),
        ([a.ChangeSpeed(1, 10)], ValidationError, "at most 45 mph"),
        ([a.ChangeSpeed(1, -5)], ValidationError, "at least 0"),
        ([a.ChangeSpeed(1, 80)], OverrideRequiredError, "at most 10 mph"),
        ([a.ChangeSpeed(7, 60)], ValidationError, "no combatant 7"),
        ([a.Maneuver(1, ManeuverType.BEND)] * 2, OverrideRequiredError, "already made"),
        ([a.Maneuver(1, ManeuverType.BOOTLEGGER)], OverrideRequiredError, "20-35 mph"),
        ([a.SetValue(1, a.Field.SHOTS, 0, "MG"), a.Fire(1, "MG", 2)], ValidationError, "is empty"),
        ([a.Fire(1, "MG", 2), a.Fire(1, "MG 2", 2)], ValidationError, "firing action"),
        ([a.Fire(2, "MG", 1)], OverrideRequiredError, "back arc"),
        ([a.Getaway(True)], OverrideRequiredError, 'leads by 24"'),
        ([FINISH, NEXT], ValidationError, "turn is over"),
    ],
)
def test_invalid_action_is_refused(actions, error_type, message):
    with pytest.raises(ValidationError, match=message) as error:
        replay_turn(RULES, start_duel().setup, None, actions, SuffixRoller({}))
    assert error.type is error_type


def test_override_bends_a_rule_and_is_logged():
    assert play_actions(start_duel(), a.ChangeSpeed(1, 80, override="nitrous")) == [
        "Ajax accelerates to 80 mph",
        "Override: nitrous",
    ]


def test_dismounting_abandons_the_vehicle_and_boarding_recovers_it():
    fight = start_fight(create_car(1, 0, 0), create_car(2, 9, 0))
    play_actions(fight, a.Dismount(1, "Ajax driver"))
    assert (get_state(fight, 1).is_killed, get_state(fight, 1).was_abandoned_intact) == (True, True)
    play_actions(fight, FINISH, a.Board(3, 1))
    assert (get_state(fight, 1).is_killed, get_state(fight, 1).parked_until) == (False, 6)


def test_getaway_restarts_with_the_damage_kept():
    fight = start_fight(create_car(1, 0), create_car(2, 25, losses={"back armor": 4}))
    assert find_escaping(fight).id == 2
    play_actions(fight, a.Getaway(is_yield=False))
    assert [(s.position, s.losses) for s in fight.state.combatants.values()] == [
        (-21, {}),
        (0, {"back armor": 4}),
    ]


def test_manual_vehicle_keeps_unplaced_damage():
    manual = CombatantSetup(
        2,
        "Manual",
        "b",
        VehicleKind.CYCLE,
        Design(armor={"back": Armor(2)}, parts=(Part("Gun", "weapon"),)),
        (PersonSetup("Max"),),
        hc=2,
        speed=60,
        position=4,
    )
    fight = start_fight(create_car(1, 0), manual, rolls=HIT)
    play_actions(fight, a.Fire(1, "MG", 2), NEXT)
    assert list_reminders(fight, 2)[0] == "1 damage to place"


def test_replay_stops_at_each_missing_die_and_hides_the_layout_roll():
    setup = FightSetup(
        (create_car(1, 0, 50, armor=0), create_car(2, 4, 50, armor=0)), Conditions(has_curves=False)
    )
    actions, answers = [a.ChangeSpeed(9, 5), a.Fire(1, "MG", 2, face=Location.LEFT), NEXT], {}
    for key, roll, audience in [
        ("0/1/reflexes", 1, Audience.PLAYERS),
        ("0/2/reflexes", 2, Audience.PLAYERS),
        ("1/1/MG/to hit", 12, Audience.PLAYERS),
        ("1/1/MG/damage", 2, Audience.PLAYERS),
        ("1/1/MG/compartment", 1, Audience.REFEREE),
    ]:
        context = RuleContext(dict(answers), actions)
        replay_turn_in_context(RULES, setup, None, context)
        assert (list(context.questions)[-1], context.questions[key].audience) == (key, audience)
        answers[key] = roll
    context = RuleContext(answers, actions)
    result = replay_turn_in_context(RULES, setup, None, context)
    assert (result.state.phase, result.state.combatants[2].losses) == (2, {"Plant": 2})
    assert context.invalid_inputs == {"act/1": "There is no combatant 9."}


def test_unhit_armor_and_unfired_weapons_do_not_change_the_public_view():
    plain = create_car(2, 6)
    sheet = replace(
        plain.sheet,
        armor=plain.sheet.armor | {"left": Armor(1, 5)},
        parts=(plain.sheet.parts[0], create_weapon("RL", ROCKET, Location.BACK)),
    )
    views = []
    for target in (plain, replace(plain, sheet=sheet)):
        fight = start_fight(create_car(1, 0), target, rolls=HIT | {"dice": (6,)})
        play_actions(fight, a.Fire(1, "Link", 2), FINISH)
        views.append(redact_fight(fight))
    assert views[0] == views[1]
    assert "Bolt takes 3 on the back (MG)" in [event.text for event in views[0].events]


def test_typical_turn_asks_for_eight_rolls():
    turret = tuple(replace(part, location=Location.TURRET) for part in LINKED_GUNS[:2])
    cars = create_car(1, 0), create_car(2, 6, 70, (*turret, LINKED_GUNS[2]))
    fight = start_fight(*cars, rolls={"MG/to hit": 12, "2/reflexes": 2, "control": 6})
    fight.roller.keys.clear()
    bends = [a.Maneuver(number, ManeuverType.BEND, 30) for number in (1, 2)]
    play_actions(fight, a.ChangeSpeed(1, 65), a.ChangeSpeed(2, 75), *bends, NEXT, *bends, NEXT)
    play_actions(fight, a.Fire(1, "Link", 2), a.Fire(2, "Link", 1), FINISH)
    assert fight.roller.keys == [
        "3/1/MG/to hit",
        "3/1/MG/damage",
        "3/1/MG 2/to hit",
        "3/2/MG/to hit",
        "3/2/MG/damage",
        "3/2/MG 2/to hit",
        "3/2/hit by MG of Ajax/control",
        "3/1/hit by MG of Bolt/control",
    ]


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        (a.ApplyDamage(1, 1, item="back armor"), []),
        (a.ApplyDamage(1, 2, item="back armor"), ["Spoiler"]),
        (a.ApplyDamage(1, 15, Location.FRONT), ["Airdam", "Spoiler"]),
    ],
)
def test_any_damage_that_destroys_armor_detaches_its_aerodynamic_part(action, expected):
    parts = Part("Airdam", effect=Effect.AIRDAM), Part("Spoiler", effect=Effect.SPOILER)
    fight = start_fight(create_car(1, 0, 0, parts, armor=2))
    play_actions(fight, action)
    assert get_state(fight, 1).lost_accessories == expected


def test_fire_that_destroys_armor_detaches_its_spoiler():
    car = create_car(1, 0, 0, [Part("Spoiler", effect=Effect.SPOILER)], losses={"back armor": 19})
    fight = start_fight(car)
    assert "Ajax loses its spoiler" in play_actions(
        fight, a.SetValue(1, a.Field.BURNING, 1), FINISH
    )
    assert get_state(fight, 1).lost_accessories == ["Spoiler"]


@pytest.mark.parametrize("action", [a.Getaway(is_yield=False, override="Test"), a.Leave(3)])
def test_surrender_persists_after_leaving_the_road(action):
    fight = start_fight(create_car(1, 0), create_car(2, -10), create_car(3, -20))
    play_actions(fight, a.Surrender(3, 1), action)
    vehicle = next(v for v in summarize_fight(fight).vehicles if v.combatant == 3)
    assert (vehicle.presence, vehicle.killer) == ("surrendered", Attacker(1))
    assert not fight.combatants[3].is_present


@pytest.mark.parametrize(("has_mask", "expected"), [(0, -6), (1, 0)])
def test_gas_mask_keeps_out_tear_gas(has_mask, expected):
    fight = start_fight(create_car(1, 20, 0), create_walker(2, 0))
    mask = a.SetValue(2, a.Field.GAS_MASK, has_mask, "Fan 2")
    play_actions(fight, mask, a.PlaceCounter(CounterKind.TEAR_GAS, 0, 1), FINISH)
    assert get_state(fight, 2).crew["Fan 2"].gas_modifier == expected


@pytest.mark.parametrize(("spoiler", "expected"), [("spoiler", ["Spoiler"]), ("metal spoiler", [])])
def test_only_a_plastic_spoiler_wears_off_metal_armor(spoiler, expected):
    catalog = load_rules(Catalog)
    line = f"Ajax: sedan, large power plant, 4 PR tires, driver, {spoiler}. Armor: F5, B15/20."
    design = parse_stat_line(catalog, line).design
    fight = start_fight(apply_design(create_car(1, 0, 0), catalog, design, PersonSetup("")))
    play_actions(fight, *[a.ApplyDamage(1, 15, Location.BACK)] * 2)
    assert get_state(fight, 1).lost_accessories == expected


@pytest.mark.parametrize(("damage", "expected"), [(14, []), (15, ["Spoiler"])])
def test_spoiler_on_metal_armor_goes_after_30_damage(damage, expected):
    fight = start_fight(create_metal_car("back", 0, [Part("Spoiler", effect=Effect.SPOILER)]))
    play_actions(
        fight, a.ApplyDamage(1, 15, Location.BACK), a.ApplyDamage(1, damage, Location.BACK)
    )
    assert get_state(fight, 1).lost_accessories == expected


@pytest.mark.parametrize(("revision_id", "is_armed"), [(None, True), (1, False)])
def test_sheet_without_weapons_gets_away_armed_only_if_manual(revision_id, is_armed):
    car = create_car(1, 100, parts=())
    car = replace(car, sheet=replace(car.sheet, revision_id=revision_id))
    fight = start_fight(car, create_car(2, 0))
    play_actions(fight, a.Getaway(is_yield=True))
    assert fight.state.getaways == {1: is_armed}
