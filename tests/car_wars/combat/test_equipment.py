"""Grenade launchers, equipment that is raised and lowered, sidecars, and the roadside."""

import pytest
from msgspec.structs import replace

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.combat import actions
from rallymarshal.car_wars.combat.control import get_handling_class
from rallymarshal.car_wars.combat.decisions import Choice
from rallymarshal.car_wars.combat.enums import Roadside, TargetPart
from rallymarshal.car_wars.design.model import AmmunitionLoad, InstalledPart
from rallymarshal.car_wars.design.record_sheet import build_part, build_record_sheet
from rallymarshal.car_wars.vehicles import Effect, Location, Part, Tire, VehicleKind
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_tables import load_rules
from support.combat import MG, create_car, create_walker, create_weapon, play_actions, start_fight
from support.shop import BADGER

CATALOG = load_rules(Catalog)


def create_launcher(ammunition_id):
    load = AmmunitionLoad(10, (ammunition_id,))
    return build_part(
        CATALOG, BADGER, InstalledPart("GL", "grenade-launcher", Location.FRONT, (load,))
    )


def update_sheet(combatant, **changes):
    return replace(combatant, sheet=replace(combatant.sheet, **changes))


@pytest.mark.parametrize(
    ("ammunition_id", "expected_counters", "expected_losses"),
    [
        ("smoke-grenade", ["smoke"], {}),
        ("flechette-grenade", [], {}),
        ("thermite-grenade", [], {"back armor": 3}),
        ("white-phosphorus-grenade", ["smoke"], {"back armor": 1}),
    ],
)
def test_launcher_fires_its_grenade_type(ammunition_id, expected_counters, expected_losses):
    firer = create_car(1, 0, 0, parts=(create_launcher(ammunition_id),))
    fight = start_fight(firer, create_car(2, 4, 0), rolls={"to hit": 12})
    play_actions(fight, actions.Fire(1, "GL", 2), actions.NextPhase())
    assert [counter.kind for counter in fight.state.counters] == expected_counters
    assert fight.combatants[2].state.losses == expected_losses


@pytest.mark.parametrize(("wall_choice", "expected"), [(Choice.NO, False), (Choice.YES, True)])
def test_wall_adds_5_to_concussion_roll(wall_choice, expected):
    class WallDecider:
        def request_decision(self, decision):
            return wall_choice if decision.key.endswith("/wall") else decision.proposal

    firer = create_car(1, 0, 0, parts=(create_launcher("concussion-grenade"),))
    fight = start_fight(firer, create_walker(2, 5, 0), rolls={"to hit": 12}, decider=WallDecider())
    play_actions(fight, actions.Fire(1, "GL", 2))
    assert fight.combatants[2].crew[0].is_able is expected


def test_lowered_turret_neither_fires_nor_is_a_target():
    assert build_record_sheet(CATALOG, replace(BADGER, turret_id="pop-up-1")).has_pop_up_turret
    car = create_car(1, 0, 0, parts=(create_weapon("MG", MG, Location.TURRET),))
    fight = start_fight(update_sheet(car, has_pop_up_turret=True), create_car(2, -4, 0))
    assert (
        play_actions(fight, actions.Operate(1), actions.FinishTurn())[0]
        == "Ajax lowers its pop-up turret"
    )
    with pytest.raises(ValidationError, match="MG of Ajax is in the lowered turret"):
        play_actions(fight, actions.Fire(1, "MG", 2))
    with pytest.raises(ValidationError, match="The turret of Ajax is lowered"):
        play_actions(fight, actions.Fire(2, "MG", 1, part=TargetPart.TURRET))
    play_actions(fight, actions.Operate(1), actions.FinishTurn(), actions.Fire(1, "MG", 2))
    assert fight.combatants[1].state.shots_fired == {"MG": 1}


@pytest.mark.parametrize(
    ("is_lowered", "expected"), [(False, ({"front left tire": 2}, 3)), (True, ({"Guard": 2}, 2))]
)
def test_retractable_guards_protect_and_cost_hc_only_when_lowered(is_lowered, expected):
    parts = (
        Part("Guard", dp=5, effect=Effect.WHEELGUARD, amount=4, targets=("front left",)),
        Part("Retractor", effect=Effect.RETRACTABLE_GUARDS),
    )
    fight = start_fight(create_car(1, 0, 0, parts=parts), create_car(2, -4, 0))
    play_actions(fight, *[actions.Operate(1)] * is_lowered, actions.FinishTurn())
    play_actions(fight, actions.ApplyDamage(1, 2, item="front left"))
    car = fight.combatants[1]
    assert (car.state.losses, get_handling_class(fight, car)) == expected


def test_sidecar_wheel_can_be_shot_off_without_disabling_the_cycle():
    cycle = create_car(2, 3, 0, kind=VehicleKind.CYCLE)
    tires = cycle.sheet.tires | {"sidecar side": Tire("Standard", 3)}
    cycle = update_sheet(cycle, tires=tires, sidecar_spaces=2)
    fight = start_fight(create_car(1, 0, 0), cycle, rolls={"to hit": 12})
    shot = actions.Fire(1, "MG", 2, part=TargetPart.TIRE, wheel="sidecar side")
    play_actions(fight, shot, actions.FinishTurn(), actions.NextPhase())
    cycle = fight.combatants[2]
    assert (cycle.state.lost_wheels, cycle.can_move) == (["sidecar side"], True)
    assert get_handling_class(fight, cycle) == 0


@pytest.mark.parametrize(
    ("roadside", "expected"),
    [
        (Roadside.OPEN, (2, 3, {})),
        (Roadside.DEBRIS, (2, 2, {})),
        (Roadside.WALL, (1.25, 1, {"right armor": 2})),
    ],
)
def test_roadside_affects_vehicle_that_leaves_the_road(roadside, expected):
    fight = start_fight(
        create_car(1, 0, offset=2), create_car(2, -9), roadside=roadside, wall_dp=200
    )
    play_actions(fight, actions.NextPhase())
    state = fight.combatants[1].state
    assert (state.offset, state.handling, state.losses) == expected
