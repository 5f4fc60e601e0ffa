import pytest
from msgspec.structs import replace

from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.car_wars.vehicles import Armor, Part
from rallymarshal.core import ledger
from rallymarshal.core.errors import OverrideRequiredError, ValidationError
from rallymarshal.games.death_rally.commands import (
    clones,
    fights,
    garage,
    hits,
    pit_jobs,
    pit_stop,
    pit_suggestions,
    rallies,
    roster,
    stock,
)
from rallymarshal.games.death_rally.commands.pit_jobs import JobType, PitJob
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules.accounts import (
    get_damage_account,
    get_stock_account,
    get_wounds_account,
)
from rallymarshal.games.death_rally.rules.repairs import create_tire
from rallymarshal.storage.rows import LogEntry, Vehicle
from support.paddock import PaddockDriver
from support.rallies import RallyDriver


@pytest.fixture
def paddock(campaign):
    """A team whose rally has closed stage 1 of 3."""
    paddock = PaddockDriver(campaign)
    paddock.rally = RallyDriver(campaign, "A1")
    paddock.rally.play_until_fights(A1=60)
    paddock.rally.close_stage()
    return paddock


def apply_damage_text(paddock, text):
    damage = dict(hits.parse_hits(paddock.db, paddock.vehicle_id, text))
    return paddock.execute_command(
        garage.apply_damage, vehicle_id=paddock.vehicle_id, damage=damage
    )


def get_remaining_points(paddock, name):
    return garage.get_component(paddock.db, paddock.vehicle_id, name).remaining


def run_job(paddock, task, item="", *, mechanic_ids=None, job=(), **options):
    job = PitJob(task, paddock.vehicle_id, item, **dict(job))
    return paddock.execute_command(
        pit_stop.perform_job, job=job, mechanics=mechanic_ids or paddock.support_ids[:1], **options
    )


def get_remaining_hours(paddock, character_id):
    return pit_stop.compute_remaining_minutes(paddock.db, character_id).total / 60


def test_damage_is_capped_and_excess_is_returned(paddock):
    assert apply_damage_text(paddock, "f12 l25 fl13") == {"left armor": 5, "front left tire": 1}
    assert [get_remaining_points(paddock, name) for name in ("front armor", "left armor")] == [8, 0]
    assert [item.text for item in list_pending_items(paddock.db)] == [
        "A1: 5 damage got through the left armor"
    ]
    apply_damage_text(paddock, "br12 f-2")
    assert (
        [item.kind for item in list_pending_items(paddock.db)],
        get_remaining_points(paddock, "front armor"),
    ) == (["damage", "wheels"], 10)


def test_racer_has_12_work_hours_and_support_16_per_pit_stop(paddock):
    assert (
        get_remaining_hours(paddock, paddock.driver_id),
        get_remaining_hours(paddock, paddock.support_ids[0]),
    ) == (12, 16)
    apply_damage_text(paddock, "f12")
    report = run_job(paddock, JobType.REPAIR, "front armor", rolls=[7, 6, 9])
    assert report.text == "Repair the front armor of A1: 2 of 4 successes in 3 hours, for $200"
    assert (
        get_remaining_points(paddock, "front armor"),
        paddock.cash,
        get_remaining_hours(paddock, paddock.support_ids[0]),
    ) == (14, 49_800, 13)
    paddock.rally.play_until_fights(A1=60)
    with pytest.raises(OverrideRequiredError, match="out on the stage"):
        run_job(paddock, JobType.REPAIR, "front armor")
    paddock.rally.close_stage()
    assert get_remaining_hours(paddock, paddock.support_ids[0]) == 16


def test_work_beyond_hour_limit_requires_override(paddock):
    apply_damage_text(paddock, "f3")
    assert not run_job(paddock, JobType.REPAIR, "front armor", rolls=[2] * 16 + [12]).is_complete
    assert paddock.cash == 50_000
    with pytest.raises(ValidationError, match="no hours left"):
        run_job(paddock, JobType.REPAIR, "front armor")
    with pytest.raises(OverrideRequiredError, match="beyond their hours"):
        run_job(paddock, JobType.REPAIR, "front armor", overtime=True)
    with pytest.raises(OverrideRequiredError, match="At most 3"):
        run_job(paddock, JobType.REPAIR, "front armor", mechanic_ids=paddock.support_ids)
    with pytest.raises(ValidationError, match="can't do with those tools"):
        run_job(paddock, JobType.REPAIR, "front armor", mechanic_ids=[paddock.driver_id])
    with pytest.raises(ValidationError, match="can't roll 13"):
        run_job(
            paddock, JobType.REPAIR, "front armor", mechanic_ids=paddock.support_ids[1:], rolls=[13]
        )
    assert run_job(
        paddock, JobType.REPAIR, "front armor", overtime=True, override="Coffee", cost=7
    ).is_complete
    assert paddock.cash == 49_993


def test_job_rolls_are_identical_after_undo(paddock, campaign):
    apply_damage_text(paddock, "f20")
    messages = []
    for _ in range(2):
        run_job(paddock, JobType.REPAIR, "front armor", mechanic_ids=paddock.support_ids[:3])
        messages.append(paddock.db.find_last_row(LogEntry).text)
        campaign.undo_step()
    assert messages[0] == messages[1]
    assert messages[0].endswith("(rolled)")


def test_split_repair_costs_same_as_single_repair(paddock):
    apply_damage_text(paddock, "large 3")
    run_job(paddock, JobType.REPAIR, "Large plant", rolls=[9, 8])
    run_job(paddock, JobType.REPAIR, "Large plant", rolls=[9, 9])
    assert (get_remaining_points(paddock, "Large plant"), paddock.cash) == (10, 50_000 - 667)


def test_destroyed_part_allows_one_jury_rig_and_tire_allows_no_repair(paddock):
    apply_damage_text(paddock, "mg 3 fl1")
    for name in ("MG", "front left tire"):
        with pytest.raises(ValidationError, match=r"jury-rigged|no mechanic"):
            run_job(paddock, JobType.REPAIR, name)
    run_job(paddock, JobType.JURY_RIG, "MG", rolls=[8, 9])
    assert get_remaining_points(paddock, "MG") == 1
    apply_damage_text(paddock, "mg 1")
    with pytest.raises(ValidationError, match="only once"):
        run_job(paddock, JobType.JURY_RIG, "MG")


def test_snow_tires_flag_requires_every_wheel(paddock):
    apply_damage_text(paddock, "fl12 fr2")
    snow = stock.convert_tire_to_part(
        create_tire(get_rally_rules(paddock.db), "Heavy-duty", ["snow"])
    )
    name = paddock.execute_command(stock.buy_spares, team_id=paddock.team_id, part=snow, number=5)
    run_job(paddock, JobType.TIRES, "back left tire", job={"spare": name})
    assert (paddock.cash, paddock.vehicle.snow_tires) == (48_750, False)
    run_job(paddock, JobType.TIRES, job={"spare": name}, mechanic_ids=[paddock.driver_id])
    assert (
        paddock.vehicle.snow_tires,
        get_remaining_points(paddock, "front left tire"),
        get_remaining_hours(paddock, paddock.driver_id),
    ) == (True, 6, 8)
    assert stock.get_stock_counts(paddock.db, paddock.team_id) == {
        name: 1,
        "Solid tire": 2,
        "Solid tire (2 hits)": 1,
    }


def test_power_plant_swap_requires_removal_and_resale_deducts_repairs(paddock):
    paddock.set_balance(get_stock_account(paddock.team_id, "Thundercat power plant"), 1)
    thundercat = {"spare": "Thundercat power plant"}
    with pytest.raises(ValidationError, match="Remove the Large plant first"):
        run_job(paddock, JobType.INSTALL, job=thundercat)
    apply_damage_text(paddock, "large 2")
    run_job(paddock, JobType.REMOVE, "Large plant", rolls=[7])
    run_job(paddock, JobType.INSTALL, job=thundercat, rolls=[8, 9])
    assert [part.name for part in paddock.vehicle.design.parts] == ["MG", "Thundercat power plant"]
    paddock.execute_command(
        stock.sell_spares, team_id=paddock.team_id, name="Large plant (2 hits)", number=1
    )
    assert (paddock.cash, stock.get_stock_counts(paddock.db, paddock.team_id)) == (50_700, {})


def test_reload_is_limited_by_stock(paddock):
    apply_damage_text(paddock, "mg amm 15")
    belt = paddock.execute_command(
        stock.buy_spares,
        team_id=paddock.team_id,
        part=Part("Belt", "ammunition", price=25),
        number=10,
    )
    run_job(paddock, JobType.RELOAD, "MG ammunition", job={"spare": belt})
    assert (get_remaining_points(paddock, "MG ammunition"), paddock.cash) == (15, 49_750)
    run_job(paddock, JobType.RELOAD, "MG ammunition", cost=125)
    assert (get_remaining_points(paddock, "MG ammunition"), paddock.cash) == (20, 49_625)


def test_only_undamaged_armor_can_be_moved(paddock):
    apply_damage_text(paddock, "t15")
    with pytest.raises(ValidationError, match="5 undamaged points"):
        run_job(paddock, JobType.MOVE_ARMOR, "top armor", job={"to_face": "back", "points": 6})
    run_job(
        paddock, JobType.MOVE_ARMOR, "top armor", job={"to_face": "back", "points": 5}, rolls=[7, 7]
    )
    assert (get_remaining_points(paddock, "top armor"), paddock.vehicle.design.armor["back"]) == (
        0,
        Armor(25),
    )


def test_salvage_requires_event_permission_and_adds_stage_time(campaign):
    paddock, job_fields = PaddockDriver(campaign), {"found": Part("RR", "weapon", 4, 1500)}
    with pytest.raises(OverrideRequiredError, match="Salvage is only"):
        run_job(paddock, JobType.SALVAGE, job=job_fields)
    plan = replace(rallies.create_custom_plan(stage_count=2), salvage=True)
    rally = RallyDriver(campaign, "A1 B1", plan=plan)
    rally.play_until_fights(A1=60, B1=60)
    fight, car = rally.result.fights[0].fight.id, rally.ids["A1"]
    rally.run_stage_command(fights.toggle_wrecked, fight_id=fight, car=rally.ids["B1"])
    with pytest.raises(OverrideRequiredError, match="Only the crew"):
        run_job(paddock, JobType.SALVAGE, job=job_fields)
    run_job(
        paddock, JobType.SALVAGE, job=job_fields, mechanic_ids=[paddock.driver_id], rolls=[10, 11]
    )
    assert (stock.get_stock_counts(paddock.db, paddock.team_id), rally.result.salvage) == (
        {"RR": 1},
        {car: 120},
    )
    run_job(
        paddock,
        JobType.SALVAGE,
        job={"found": Part("Shell", "ammunition", shots=7)},
        mechanic_ids=[paddock.driver_id],
    )
    assert (stock.get_stock_counts(paddock.db, paddock.team_id)["Shell"], rally.result.salvage) == (
        7,
        {car: 180},
    )


def test_vehicles_are_bought_and_sold_between_rallies(paddock):
    new_vehicle = Vehicle(team_id=paddock.team_id, name="Spare", hc=2)
    with pytest.raises(OverrideRequiredError, match="can't add a car"):
        paddock.execute_command(garage.buy_vehicle, vehicle=new_vehicle, cost=9000)
    with pytest.raises(ValidationError, match="Withdraw it first"):
        paddock.execute_command(garage.sell_vehicle, vehicle_id=paddock.vehicle_id)
    apply_damage_text(paddock, "f10 fl12 mg 1")
    paddock.execute_command(rallies.withdraw_entrant, entrant_id=paddock.rally.ids["A1"])
    paddock.execute_command(garage.sell_vehicle, vehicle_id=paddock.vehicle_id)
    assert paddock.cash == 50_000 + (20_000 - 500 - 500 - 100) // 2
    with pytest.raises(OverrideRequiredError, match=r"costs \$90,000"):
        paddock.execute_command(
            stock.buy_spares, team_id=paddock.team_id, part=Part("Gold wheel", price=90_000)
        )


def test_renamed_part_retains_damage_and_names_are_unique(paddock):
    apply_damage_text(paddock, "mg 2")
    paddock.execute_command(
        garage.save_part,
        vehicle_id=paddock.vehicle_id,
        part=Part("Vulcan", "weapon", 3),
        old_name="MG",
    )
    assert (
        get_remaining_points(paddock, "Vulcan"),
        paddock.get_balance(get_damage_account(paddock.vehicle_id, "MG")),
    ) == (1, 0)
    with pytest.raises(ValidationError, match="already has"):
        paddock.execute_command(
            garage.save_part, vehicle_id=paddock.vehicle_id, part=Part("vulcan")
        )
    design = replace(paddock.vehicle.design, wheels=10**9)
    with pytest.raises(ValidationError, match="number of wheels"):
        paddock.execute_command(
            roster.save_vehicle, vehicle=replace(paddock.vehicle, design=design)
        )


def test_removed_part_is_excluded_from_vehicle_resale_price(paddock):
    run_job(paddock, JobType.REMOVE, "Large plant", rolls=[12])
    assert (
        paddock.vehicle.cost,
        garage.compute_vehicle_resale_price(paddock.db, paddock.vehicle_id).total,
    ) == (18_000, 9000)
    run_job(paddock, JobType.INSTALL, job={"spare": "Large plant"}, rolls=[12])
    spare_name = paddock.execute_command(
        stock.buy_spares, team_id=paddock.team_id, part=Part("Standard", "tire", 4, 50), number=4
    )
    run_job(paddock, JobType.TIRES, job={"spare": spare_name})
    assert paddock.vehicle.cost == 20_000 - 4 * 450


def test_tire_change_uses_stock_or_falls_back_to_purchase(paddock):
    apply_damage_text(paddock, "fl12")
    ((job, _),) = pit_suggestions.list_suggested_jobs(paddock.db, paddock.vehicle_id)
    paddock.execute_command(pit_stop.perform_job, job=job, mechanics=[paddock.driver_id])
    assert (
        get_remaining_points(paddock, "front left tire"),
        paddock.cash,
        paddock.vehicle.cost,
    ) == (12, 49_500, 20_000)
    paddock.execute_command(
        stock.buy_spares, team_id=paddock.team_id, part=Part("Solid", "tire", 12, 500)
    )
    apply_damage_text(paddock, "fl12")
    assert (
        pit_suggestions.list_suggested_jobs(paddock.db, paddock.vehicle_id)[0][0].spare
        == "Solid tire"
    )


@pytest.mark.parametrize(
    ("name", "expected_flags"),
    [
        ("Ram plate", (True, "", False)),
        ("Improved fire extinguisher", (False, "improved", False)),
        ("Portable Earth Station", (False, "", True)),
    ],
)
def test_recognized_part_sets_vehicle_flag_while_installed(paddock, name, expected_flags):
    def get_equipment_flags():
        return (
            paddock.vehicle.design.ram_plate,
            paddock.vehicle.design.extinguisher,
            paddock.vehicle.earth_station,
        )

    paddock.execute_command(stock.buy_spares, team_id=paddock.team_id, part=Part(name, price=700))
    run_job(paddock, JobType.INSTALL, job={"spare": name}, rolls=[12])
    assert get_equipment_flags() == expected_flags
    run_job(paddock, JobType.REMOVE, name, rolls=[12])
    assert get_equipment_flags() == (False, "", False)


def test_damage_reduces_salvage_resale_price(paddock):
    job = {"found": Part("Laser", "laser", 2, 8000), "hits": 1}
    run_job(paddock, JobType.SALVAGE, job=job, rolls=[12], override="A wreck")
    assert (
        stock.compute_spare_resale_price(paddock.db, paddock.team_id, "Laser (1 hit)", 1).total
        == 3600
    )
    with pytest.raises(ValidationError, match="0 to 1 hits"):
        run_job(paddock, JobType.SALVAGE, job=job | {"hits": 2}, override="A wreck")


def test_override_error_reports_overdraft_with_other_violations(paddock):
    paddock.set_balance(ledger.get_cash_account(paddock.team_id), 10)
    apply_damage_text(paddock, "f3")
    car = Vehicle(team_id=paddock.team_id, name="New", hc=2)
    for run_command, rule in (
        (
            lambda: run_job(paddock, JobType.REPAIR, "front armor", overtime=True),
            "beyond their hours",
        ),
        (lambda: paddock.execute_command(garage.buy_vehicle, vehicle=car, cost=900), "add a car"),
        (
            lambda: paddock.execute_command(clones.order_clone, character_id=paddock.driver_id),
            "No clone",
        ),
    ):
        with pytest.raises(OverrideRequiredError, match=rf"{rule}.* A has \$10"):
            run_command()


def test_knocked_out_mechanic_requires_override(paddock):
    paddock.set_balance(get_wounds_account(paddock.support_ids[0]), 2)
    apply_damage_text(paddock, "f3")
    quote = pit_jobs.quote_job(
        paddock.db, PitJob(JobType.REPAIR, paddock.vehicle_id, "front armor")
    )
    assert (
        pit_stop.select_best_mechanics(paddock.db, paddock.team_id, quote, "tool kit")
        == paddock.support_ids[1:]
    )
    with pytest.raises(OverrideRequiredError, match="is knocked out"):
        run_job(paddock, JobType.REPAIR, "front armor")


def test_unlisted_part_is_valued_at_purchase_price(paddock):
    name = paddock.execute_command(
        stock.buy_spares, team_id=paddock.team_id, part=Part("Radar"), number=2, cost=5000
    )
    assert (
        paddock.cash,
        stock.compute_spare_resale_price(paddock.db, paddock.team_id, name, 1).total,
    ) == (45_000, 1250)


def test_salvage_by_wrecked_car_requires_override_and_adds_no_delay(campaign):
    paddock, job_fields = PaddockDriver(campaign), {"found": Part("RR", "weapon", 4, 1500)}
    rally = RallyDriver(
        campaign, "A1 B1", plan=replace(rallies.create_custom_plan(stage_count=2), salvage=True)
    )
    rally.play_until_fights(A1=60, B1=60)
    rally.run_stage_command(fights.toggle_wrecked, fight_id="1-2", car=rally.ids["A1"])
    with pytest.raises(OverrideRequiredError, match="out of the stage"):
        run_job(paddock, JobType.SALVAGE, job=job_fields, mechanic_ids=[paddock.driver_id])
    run_job(
        paddock,
        JobType.SALVAGE,
        job=job_fields,
        mechanic_ids=[paddock.driver_id],
        override="It lay beside them",
    )
    assert rally.result.totals[rally.ids["A1"]] == 72_000
