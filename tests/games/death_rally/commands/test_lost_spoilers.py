import pytest

from rallymarshal.car_wars.vehicles import Effect, Part
from rallymarshal.games.death_rally.commands import garage, hits
from support.rallies import RallyDriver
from support.stages import enable_damage_tracking


@pytest.mark.parametrize(
    ("entry", "expected_loss"),
    [(("back armor", 19), 0), (("back armor", 20), 1), (("front armor", 20), 0)],
)
def test_typed_hit_that_destroys_back_armor_destroys_spoiler(campaign, entry, expected_loss):
    rally = RallyDriver(campaign, "A1")
    enable_damage_tracking(rally, "A1", parts=(Part("Spoiler", effect=Effect.SPOILER),))
    vehicle_id = rally.get_vehicle("A1").id
    campaign.execute_command(hits.apply_hits, vehicle_id=vehicle_id, entries=[entry])
    assert garage.get_component(rally.db, vehicle_id, "Spoiler").loss == expected_loss
