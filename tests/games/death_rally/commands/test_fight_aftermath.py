"""How each encounter's fight is set up, and what a tracked fight leaves in the garage."""

import pytest
from msgspec.structs import replace

from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.car_wars.combat import actions
from rallymarshal.car_wars.combat.control import get_handling_class
from rallymarshal.car_wars.combat.enums import CollisionType
from rallymarshal.car_wars.combat.weapons import count_hand_shots
from rallymarshal.car_wars.damage.resolver import DamageType
from rallymarshal.car_wars.vehicles import Effect, Location, Part
from rallymarshal.core.ledger import get_prestige_account
from rallymarshal.games.death_rally.commands import garage, pit_jobs, pit_suggestions
from rallymarshal.games.death_rally.commands.tracked_fights import automatic, start
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.result import Escape
from rallymarshal.games.death_rally.rules.vehicle_state import is_weapon
from support.exports import update_vehicle
from support.tracked_fights import FightDriver, create_armed_rally

EXTRA_PARTS = (
    Part("Spoiler", price=500, effect=Effect.SPOILER),
    Part("SMG", price=370, catalog_id="smg", effect=Effect.HAND_WEAPON),
    Part("Grenade", price=20, catalog_id="smoke-hand-grenade", effect=Effect.GRENADE),
)


@pytest.fixture
def rally(campaign):
    rally = create_armed_rally(campaign)
    vehicle = rally.get_vehicle("A1")
    design = replace(vehicle.design, parts=vehicle.design.parts + EXTRA_PARTS)
    campaign.execute_command(update_vehicle, vehicle=vehicle, design=design, hc_fast=4)
    rally.play_until_fights(A1=10, B1=10)
    return rally


def end_stage(rally, fight):
    fight.submit_action(actions.EndFight())
    rally.close_stage()


def park_cars(fight):
    """Stop combatant 1 at 4" behind combatant 2, for a whole turn."""
    for number in (1, 2):
        fight.submit_action(actions.SetValue(number, actions.Field.SPEED, 0))
        fight.submit_action(actions.MoveMarker(number, position=5 * number))
    fight.finish_turn()


def start_encounter(campaign, name):
    rally = create_armed_rally(campaign, "A1", encounters=True)
    rally.play_until_fights(A1=60)
    car = rally.ids["A1"]
    rally.submit_answers({answer_keys.get_encounter_key(car, "forced"): name})
    event_id = rally.run_stage_command(
        start.start_tracked_fight, fight_id=answer_keys.get_solo_fight_id(car), roll_dice=True
    )
    return rally, FightDriver(campaign, event_id)


def test_unplaced_damage_becomes_pending_items(rally):
    fight = FightDriver.start_in_rally(rally)
    fight.submit_action(actions.ApplyDamage(1, 23, Location.LEFT))
    fight.submit_action(actions.ApplyDamage(1, 22, Location.TOP, damage_type=DamageType.COLLISION))
    end_stage(rally, fight)
    assert [item.text for item in list_pending_items(rally.db)] == [
        "A1: 2 collision damage got through the armor",
        "A1: 3 damage got through the armor",
    ]


def test_lost_spoiler_gives_no_hc_in_later_stages(rally):
    fight = FightDriver.start_in_rally(rally)
    fight.submit_action(actions.ApplyDamage(1, 20, Location.BACK))
    end_stage(rally, fight)
    assert garage.get_component(rally.db, rally.get_vehicle("A1").id, "Spoiler").is_destroyed
    rally.play_until_fights(A1=70, B1=70)
    assert {term.label: term.amount for term in rally.result.modifiers[1].terms}["HC"] == -3
    live = FightDriver.start_in_rally(rally).live.fight
    assert get_handling_class(live, live.combatants[1]) == 3


def test_spent_hand_weapons_stay_spent_until_reloaded(rally):
    fight = FightDriver.start_in_rally(rally)
    fight.submit_action(actions.Fire(1, "smg", 2, distance=4, modifier=-20))
    fight.finish_turn()
    fight.submit_action(actions.ThrowGrenade(1, "smoke", 2, override="Test"))
    end_stage(rally, fight)
    jobs = pit_suggestions.list_suggested_jobs(rally.db, rally.get_vehicle("A1").id)
    assert [
        (job.item, component.remaining, pit_jobs.quote_job(rally.db, job).compute_cost(1).total)
        for job, component in jobs
    ] == [("SMG ammunition", 9, 12), ("Grenade ammunition", 0, 20)]
    rally.play_until_fights(A1=10, B1=10)
    live = FightDriver.start_in_rally(rally).live.fight
    driver = live.combatants[1].crew[0]
    assert (count_hand_shots(live, driver, "smg"), driver.setup.grenades) == (9, ())


def get_skill_awards(rally, character_id):
    return {
        award.account.detail: award.amount
        for award in rally.result.awards
        if (award.account.kind, award.account.id) == ("skill", character_id)
        and "lead" not in award.key
    }


@pytest.mark.parametrize(
    ("weapon", "is_on_foot", "expected"),
    [
        ("Front gun", False, {"Driver": 2, "Gunner": 2}),
        ("smg", False, {"Driver": 2}),
        ("smg", True, {"Driver": 1, "Handgunner": 5}),
    ],
)
def test_kill_earns_the_skill_points_of_its_weapon(rally, weapon, is_on_foot, expected):
    fight = FightDriver.start_in_rally(rally)
    name = fight.live.fight.combatants[1].crew[0].name
    park_cars(fight)
    if is_on_foot:
        fight.submit_action(actions.Dismount(1, name))
        fight.finish_turn()
    firer = 3 if is_on_foot else 1
    fight.submit_action(actions.Fire(firer, weapon, 2, name, modifier=20, override="Test"), 12, 6)
    fight.finish_turn()
    fight.submit_action(actions.Surrender(2))
    fight.submit_action(actions.EndFight())
    assert get_skill_awards(rally, rally.get_vehicle("A1").driver_id) == expected


def test_kill_by_ram_earns_a_driver_point_and_no_gunner_point(rally):
    fight = FightDriver.start_in_rally(rally)
    fight.submit_action(actions.ChangeSpeed(2, fight.live.fight.combatants[2].state.speed + 5))
    fight.submit_action(actions.Collide(2, CollisionType.REAR_END, 1))
    fight.finish_turn()
    fight.submit_action(actions.Surrender(1))
    fight.submit_action(actions.EndFight())
    assert get_skill_awards(rally, rally.get_vehicle("B1").driver_id) == {"Driver": 2}


@pytest.mark.parametrize(
    ("is_on_foot", "expected"), [(False, {"Driver": 1}), (True, {"Driver": 1, "Handgunner": 1})]
)
def test_incapacitated_pedestrian_earns_a_point_only_on_foot(rally, is_on_foot, expected):
    fight = FightDriver.start_in_rally(rally)
    name, victim = (fight.live.fight.combatants[n].crew[0].name for n in (1, 2))
    park_cars(fight)
    fight.submit_action(actions.Dismount(2, victim))
    if is_on_foot:
        fight.submit_action(actions.Dismount(1, name))
    fight.finish_turn()
    fire = actions.Fire(4 if is_on_foot else 1, "smg", 3, name, modifier=20, override="Test")
    fight.submit_action(fire, 12, 6)
    fight.finish_turn()
    fight.submit_action(actions.EndFight())
    assert get_skill_awards(rally, rally.get_vehicle("A1").driver_id) == expected


def test_later_damage_does_not_change_tracked_getaway(rally):
    fight = FightDriver.start_in_rally(rally)
    fight.submit_action(actions.MoveMarker(1, position=100))
    fight.submit_action(actions.Getaway(is_yield=True))
    vehicle = rally.get_vehicle("A1")
    damage = {part.name: part.dp for part in vehicle.design.parts if is_weapon(part)}
    assert damage
    rally.campaign.execute_command(garage.apply_damage, vehicle_id=vehicle.id, damage=damage)
    assert rally.result.fights[0].outcomes[rally.ids["A1"]].got_away is Escape.ARMED


def test_getaways_before_restarts_cost_1_prestige_once(rally):
    fight = FightDriver.start_in_rally(rally)
    for _ in range(2):
        fight.submit_action(actions.MoveMarker(1, position=100))
        fight.submit_action(actions.Getaway(is_yield=False))
    end_stage(rally, fight)
    gunner_ids = [rally.get_vehicle(name).gunner_id for name in ("A1", "B1")]
    assert [rally.get_balance(get_prestige_account(c)) for c in gunner_ids] == [0, 1]


@pytest.mark.parametrize(
    ("name", "expected_enemies", "expected_roadside"),
    [
        ("Bandits", (6, "cycle", -21, 80, 1, 0), ("open", None)),
        ("Local ace", (1, "car", 25, 55, -1, 0), ("wall", 200)),
        ("Barricade", (10, None, 20.625, 0, -1, 0), ("debris", None)),
        ("Punks", (3, "car", -21, 80, 1, 0), ("open", None)),
        ("Drunken fans", (20, None, 20.625, 0, -1, 0), ("wall", None)),
        ("Terrorists", (6, None, 12.625, 0, -1, -3), ("wall", None)),
    ],
)
def test_encounter_is_set_up_and_playable(campaign, name, expected_enemies, expected_roadside):
    rally, fight = start_encounter(campaign, name)
    setup = fight.live.terms.setup
    enemies, first = setup.combatants[1:], setup.combatants[1]
    figures = first.kind, first.position, first.speed, first.direction, first.cover_modifier
    assert (len(enemies), *figures) == expected_enemies
    assert (setup.conditions.roadside, setup.conditions.wall_dp) == expected_roadside
    barrier_count = rally.result.encounters[1].kit.get("Barrier counters", 0)
    assert len(fight.live.fight.state.counters) == barrier_count
    assert setup.obstacles[:2] == (((19.625, 0), (19.625, -0.5)) if name == "Barricade" else ())
    fight.run_command(automatic.play_out_fight)
    assert fight.live.is_over
