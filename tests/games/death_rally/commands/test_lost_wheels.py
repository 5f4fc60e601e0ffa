"""What a wheel that was shot off costs in later stages."""

import pytest

from rallymarshal.car_wars.combat import actions
from rallymarshal.car_wars.combat.enums import TargetPart
from rallymarshal.games.death_rally.commands import garage
from support.tracked_fights import FightDriver, create_armed_rally

TIRE = "back left tire"


def damage_tire(rally, points):
    rally.campaign.execute_command(
        garage.apply_damage, vehicle_id=rally.get_vehicle("A1").id, damage={TIRE: points}
    )


@pytest.fixture
def rally(campaign):
    """Stage 1 has closed, and gunfire has taken a wheel of A1."""
    rally = create_armed_rally(campaign)
    damage_tire(rally, 8)
    rally.play_until_fights(A1=10, B1=10)
    fight = FightDriver.start_in_rally(rally)
    shot = actions.Fire(2, "Front gun", 1, distance=2, part=TargetPart.TIRE, wheel="back left")
    fight.submit_action(shot, 12, 5)
    fight.finish_turn()
    fight.submit_action(actions.EndFight())
    rally.close_stage()
    return rally


def get_penalties(rally):
    rally.play_until_fights(A1=55, B1=50)
    terms = rally.result.modifiers[rally.ids["A1"]].terms
    return [(term.amount, term.label) for term in terms if term.amount > 0]


def test_lost_wheel_adds_3_to_hazard_roll(rally):
    assert get_penalties(rally) == [(3, "lost wheel")]


def test_restored_tire_that_is_destroyed_again_adds_2(rally):
    damage_tire(rally, -9)
    damage_tire(rally, 9)
    assert get_penalties(rally) == [(2, "destroyed tire")]
