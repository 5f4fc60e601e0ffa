from msgspec.structs import replace

from rallymarshal.car_wars.vehicles import Design, Part
from rallymarshal.games.death_rally.commands import garage, roster
from rallymarshal.games.death_rally.commands.pit_jobs import JobType
from support.rallies import RallyDriver
from support.stages import enable_damage_tracking
from support.window_driver import get_table_texts


def test_stage_sheet_proposes_no_start_for_disabled_car(driver, campaign):
    rally = RallyDriver(campaign)
    enable_damage_tracking(rally, "A1")
    damage = {"front left tire": 99, "front right tire": 99}
    campaign.execute_command(
        garage.apply_damage, vehicle_id=rally.get_vehicle("A1").id, damage=damage
    )
    rally.announce_conditions()
    driver.window.set_campaign(campaign)
    driver.press_keys("Esc", "Down")
    assert get_table_texts(driver.race_window.race_screen.table)[0][2] == "DNS"


def test_pending_plant_opens_its_pit_job(driver, campaign):
    rally = RallyDriver(campaign)
    design = Design(parts=(Part("Plant", "power plant", 8, 1000),))
    vehicle = replace(rally.get_vehicle("A1"), design=design, tracked=True)
    campaign.execute_command(roster.save_vehicle, vehicle=vehicle, override="Test setup")
    campaign.execute_command(garage.apply_damage, vehicle_id=vehicle.id, damage={"Plant": 8})
    driver.window.set_campaign(campaign)
    driver.press_keys("Esc", "Ctrl+G", "Enter")
    assert (driver.dialog.task.value, driver.dialog.item.value) == (JobType.JURY_RIG, "Plant")
