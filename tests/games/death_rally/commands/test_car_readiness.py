"""What a car's record sheet and crew mean for its next stage and fight."""

import pytest
from msgspec.structs import replace

from rallymarshal.car_wars.combat import queries
from rallymarshal.car_wars.vehicles import Design, Part, VehicleKind
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import garage, pending_items, roster
from rallymarshal.games.death_rally.rules import answer_keys
from support.tracked_fights import FightDriver, create_armed_rally

PLANT = Part("Plant", "power plant", 8)


def create_rally(campaign, parts=(), damage=None, **changes):
    """Return a rally in which A1 has the additional parts, the damage and the changed fields."""
    rally = create_armed_rally(campaign)
    vehicle = rally.get_vehicle("A1")
    design = replace(vehicle.design, parts=(*vehicle.design.parts, *parts))
    vehicle = replace(vehicle, **{"design": design} | changes)
    campaign.execute_command(roster.save_vehicle, vehicle=vehicle, override="Test setup")
    if damage:
        campaign.execute_command(garage.apply_damage, vehicle_id=vehicle.id, damage=damage)
    return rally


def list_pending_texts(campaign):
    return [item.text for item in pending_items.list_pending_paddock_items(campaign.db)]


def test_destroyed_plant_prevents_a_start(campaign):
    rally = create_rally(campaign, [PLANT], {"Plant": 8})
    rally.announce_conditions()
    assert rally.stage_state.context.notices == ["A1 can't start: its power plant is destroyed."]
    assert list_pending_texts(campaign) == ["A1 can't be driven until it has a working power plant"]
    with pytest.raises(ValidationError, match="or its power plant"):
        rally.submit_answers({answer_keys.get_speed_key(rally.ids["A1"]): 60})


@pytest.mark.parametrize(
    ("parts", "loss"), [([PLANT], 7), ([PLANT, replace(PLANT, name="New")], 8)]
)
def test_working_plant_allows_a_start(campaign, parts, loss):
    rally = create_rally(campaign, parts, {"Plant": loss})
    rally.play_until_fights(A1=60, B1=50)
    assert (rally.result.speeds[rally.ids["A1"]], list_pending_texts(campaign)) == (60, [])


def test_missing_tire_is_reported_until_the_speeds_are_revealed(campaign):
    rally = create_rally(campaign, damage={"back left tire": 9})
    rally.announce_conditions()
    assert rally.stage_state.context.notices == ["A1 has no back left tire."]
    rally.reveal_speeds(A1=60, B1=50)
    assert rally.stage_state.context.notices == []


def test_untrained_driver_is_reported(campaign):
    rally = create_rally(campaign, kind=VehicleKind.TRIKE, design=Design())
    rally.announce_conditions()
    (notice,) = rally.stage_state.context.notices
    assert notice.endswith(" has no Cyclist skill, which lowers the HC of A1.")


@pytest.mark.parametrize(("loss", "expected_roll"), [(0, 9), (1, 11)])
def test_computer_of_a_manual_sheet_counts_until_destroyed(campaign, loss, expected_roll):
    computer = Part("Hi-res computer", "computer", 1)
    rally = create_rally(campaign, [computer], {computer.name: loss} if loss else None)
    rally.play_until_fights(A1=60, B1=60)
    fight = FightDriver.start_in_rally(rally).live.fight
    assert queries.propose_fire(fight, 1)[1].shots[0].needed == expected_roll
