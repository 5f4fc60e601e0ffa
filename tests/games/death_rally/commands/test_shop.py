from random import Random

import pytest
from msgspec.structs import replace

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.rules.versions import set_house_rule
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.generation_request import GenerationRequest
from rallymarshal.car_wars.design.generator import generate_design
from rallymarshal.car_wars.design.model import InstalledPart, TireSpec
from rallymarshal.car_wars.design.refit import list_fixed_changes, list_refit_steps
from rallymarshal.car_wars.vehicles import Armor, Location, Part
from rallymarshal.core import ledger
from rallymarshal.core.errors import OverrideRequiredError, ValidationError
from rallymarshal.games.death_rally.commands import (
    designs,
    garage,
    pit_plan,
    pit_stop,
    pit_suggestions,
    refit_orders,
    refits,
    roster,
    shop,
    stock,
)
from rallymarshal.games.death_rally.commands.pit_jobs import JobType, PitJob
from support.paddock import DESIGN, PaddockDriver
from support.rallies import RallyDriver
from support.shop import ARMED_BADGER, BADGER, RIFLE


class ShopDriver(PaddockDriver):
    def buy_design(self, design=BADGER, **options):
        self.vehicle_id = self.execute_command(
            shop.buy_design, team_id=self.team_id, design=design, **options
        )

    def buy_offer(self, name):
        offer = next(o for o in shop.list_offers(designs.get_catalog(self.db)) if o.name == name)
        self.execute_command(shop.buy_offer, team_id=self.team_id, offer=offer)

    def buy_tires(self, body_id, spec):
        offer = shop.create_tire_offer(designs.get_catalog(self.db), body_id, spec)
        self.execute_command(shop.buy_offer, team_id=self.team_id, offer=offer, quantity=4)
        return offer.name

    def apply_damage(self, damage):
        self.execute_command(garage.apply_damage, vehicle_id=self.vehicle_id, damage=damage)

    def perform_job(self, task, item="", rolls=(), **fields):
        """Return the job's cost."""
        job, cash = PitJob(task, self.vehicle_id, item, **fields), self.cash
        mechanics = self.support_ids[-1:]
        self.execute_command(pit_stop.perform_job, job=job, mechanics=mechanics, rolls=rolls)
        return cash - self.cash

    def order_refit(self, design):
        self.execute_command(refits.order_refit, vehicle_id=self.vehicle_id, design=design)

    def edit_sheet(self, **changes):
        self.execute_command(
            roster.save_vehicle, vehicle=replace(self.vehicle, design=replace(DESIGN, **changes))
        )

    def get_remaining(self, name):
        return garage.get_component(self.db, self.vehicle_id, name).remaining

    @property
    def stock_counts(self):
        return stock.get_stock_counts(self.db, self.team_id)


@pytest.fixture
def team(campaign):
    yield ShopDriver(campaign)
    assert audit_campaign(campaign.db) == []


@pytest.fixture
def owner(team):
    team.buy_design()
    return team


@pytest.fixture
def racer(owner, campaign):
    rally = RallyDriver(campaign, "A1 C1")
    rally.play_until_fights(A1=60, C1=70)
    rally.close_stage()
    return owner


def test_bought_design_is_paid_named_and_seated(owner):
    vehicle = owner.vehicle
    assert (owner.cash, vehicle.driver_id, vehicle.gunner_id) == (
        41_830,
        owner.support_ids[0],
        None,
    )
    assert "$8,170" in vehicle.stat_line
    owner.buy_design(is_paid=False)
    assert (owner.cash, owner.vehicle.name) == (41_830, "Badger 2")


def test_third_crew_member_needs_override(team):
    crew = [InstalledPart(name, "passenger") for name in ("Passenger", "Passenger 2")]
    with pytest.raises(
        OverrideRequiredError, match="It seats 3, and Death Rally allows a crew of 2"
    ):
        team.buy_design(replace(BADGER, parts=(*BADGER.parts, *crew)))


@pytest.mark.parametrize(("has_surcharge", "expected_cost"), [(True, 1600), (False, 1500)])
def test_refit_outside_rally_is_immediate(owner, has_surcharge, expected_cost):
    path = "switches.refit_surcharge"
    owner.execute_command(set_house_rule, rules_type=Catalog, path=path, value=has_surcharge)
    assert refits.plan_refit(owner.db, owner.vehicle_id, ARMED_BADGER).cost.total == expected_cost
    owner.order_refit(ARMED_BADGER)
    assert (41_830 - owner.cash, owner.vehicle.weight) == (expected_cost, 4040)


def test_moved_weapon_keeps_damage_and_pays_for_fired_shots(owner):
    owner.apply_damage({"Recoilless rifle": 1, "Recoilless rifle ammunition": 4})
    design = replace(BADGER, parts=(*BADGER.parts[:2], replace(RIFLE, location=Location.BACK)))
    plan = refits.plan_refit(owner.db, owner.vehicle_id, design)
    assert (plan.cost.total, plan.from_stock, plan.to_stock) == (140, {}, {})
    owner.order_refit(design)
    assert (owner.cash, owner.get_remaining(RIFLE.id), owner.stock_counts) == (41_690, 3, {})


def test_refit_cannot_change_chassis_or_move_damaged_armor(owner):
    with pytest.raises(ValidationError, match="can't change the chassis"):
        owner.order_refit(replace(BADGER, chassis_id="heavy"))
    owner.apply_damage({"top armor": 8})
    with pytest.raises(ValidationError, match="2 undamaged points, so 5 can't be taken off"):
        owner.order_refit(replace(BADGER, armor=BADGER.armor | {"top": Armor(5)}))


def test_new_armor_type_costs_its_price_plus_surcharge(owner):
    owner.apply_damage({"top armor": 8})
    owner.order_refit(replace(BADGER, plastic_type_id="fireproof"))
    assert (41_830 - owner.cash, owner.get_remaining("top armor")) == (6864, 10)


def test_ordered_refit_changes_only_what_is_fitted(racer):
    design = replace(ARMED_BADGER, armor=BADGER.armor | {"top": Armor(16)})
    racer.order_refit(replace(design, parts=tuple(p for p in design.parts if p != RIFLE)))
    assert (racer.cash, racer.vehicle.weight) == (41_830, 3840)
    with pytest.raises(ValidationError, match="“Remove Recoilless rifle” must be done first"):
        racer.perform_job(JobType.REFIT, "Install Machine gun")
    assert racer.perform_job(JobType.REFIT, "Remove Recoilless rifle", [12]) == 0
    assert racer.perform_job(JobType.REFIT, "Install Machine gun", [2]) == 0
    assert racer.perform_job(JobType.REFIT, "Rework armor", [12]) == 43
    assert (racer.vehicle.weight, racer.get_remaining("top armor")) == (3508, 13)
    assert racer.stock_counts == {"Recoilless rifle": 1, "Recoilless rifle ammunition": 10}
    steps = refit_orders.list_ordered_steps(racer.db, racer.vehicle)
    assert [step.key for step in steps] == ["Install Machine gun", "Rework armor"]
    racer.execute_command(refits.cancel_refit, vehicle_id=racer.vehicle_id)
    assert refit_orders.list_ordered_steps(racer.db, racer.vehicle) == []


@pytest.mark.parametrize("is_in_rally", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_refit_between_generated_designs_matches_its_plan(team, campaign, seed, is_in_rally):
    catalog, rng, earlier_designs = designs.get_catalog(team.db), Random(seed), []
    old = None
    while old is None:
        new = generate_design(catalog, GenerationRequest(budget=20_000), rng)
        old = next((d for d in earlier_designs if not list_fixed_changes(catalog, d, new)), None)
        earlier_designs.append(new)
    team.buy_design(old, is_paid=False)
    if is_in_rally:
        RallyDriver(campaign, "A1 C1")
    expected_cost = refits.plan_refit(team.db, team.vehicle_id, new).cost.total
    team.order_refit(new)
    team.execute_command(pit_plan.perform_all_jobs, team_id=team.team_id)
    assert list_refit_steps(designs.get_vehicle_design(team.db, team.vehicle), new) == []
    assert 50_000 - team.cash == expected_cost
    assert refit_orders.find_ordered_design(team.db, team.vehicle_id) is None


def test_reload_draws_from_stock_and_buys_the_rest(owner):
    owner.buy_offer("Recoilless rifle ammunition")
    for expected_cost in (0, 140):
        owner.apply_damage({"Recoilless rifle ammunition": 7})
        assert owner.perform_job(JobType.RELOAD, "Recoilless rifle ammunition") == expected_cost
    assert (owner.cash, owner.stock_counts) == (41_340, {})


def test_reinstalled_weapon_is_not_refilled(owner):
    owner.apply_damage({"Recoilless rifle ammunition": 7})
    owner.perform_job(JobType.REMOVE, RIFLE.id)
    assert owner.vehicle.cost == 6320
    assert owner.perform_job(JobType.INSTALL, spare=RIFLE.id, to_face="front") == 0
    assert owner.get_remaining("Recoilless rifle ammunition") == 0
    assert owner.stock_counts == {"Recoilless rifle ammunition": 3}


def test_reinstalled_manual_weapon_is_not_refilled(team):
    team.apply_damage({"MG ammunition": 15})
    team.perform_job(JobType.REMOVE, "MG")
    team.perform_job(JobType.INSTALL, spare="MG")
    assert team.get_remaining("MG ammunition") == 5
    assert team.perform_job(JobType.RELOAD, "MG ammunition") == 375


def test_tires_must_fit_and_change_hc(owner):
    spec = TireSpec("heavy-duty", ("radial",))
    with pytest.raises(ValidationError, match="sedan size, and the wheel is compact size"):
        owner.perform_job(JobType.TIRES, spare=owner.buy_tires("sedan", spec))
    owner.perform_job(JobType.TIRES, spare=owner.buy_tires("compact", spec))
    assert (owner.vehicle.hc, owner.vehicle.weight) == (4, 3832)
    assert owner.stock_counts["Puncture-resistant tire (compact)"] == 4


def test_plant_swap_and_armor_move_update_the_design(owner):
    owner.buy_offer("Large power plant")
    assert owner.perform_job(JobType.INSTALL, spare="Large power plant") == 200
    assert owner.perform_job(JobType.MOVE_ARMOR, "left armor", to_face="top", points=4) == 0
    design = designs.get_vehicle_design(owner.db, owner.vehicle)
    assert (design.plant_id, design.armor["top"]) == ("large", Armor(14))
    assert owner.stock_counts == {"Medium power plant": 1}


def test_metal_repair_costs_125_a_point(team):
    team.edit_sheet(armor={"front": Armor(5, 6)})
    team.apply_damage({"front metal armor": 3})
    assert team.perform_job(JobType.REPAIR, "front metal armor") == 250


def test_unknown_figures_are_requested(team):
    team.edit_sheet(parts=(Part("Zapper", "weapon", shots=5),))
    team.apply_damage({"Zapper": 2, "Zapper ammunition": 1})
    with pytest.raises(ValidationError, match="Enter the price and DP of the Zapper"):
        team.perform_job(JobType.REPAIR, "Zapper")
    with pytest.raises(ValidationError, match="Enter the cost of the ammunition"):
        team.perform_job(JobType.RELOAD, "Zapper ammunition")
    with pytest.raises(ValidationError, match="was destroyed"):
        team.perform_job(JobType.REPAIR, "Zapper", price=1000, dp=2)
    assert team.perform_job(JobType.REPAIR, "Zapper", price=1000, dp=3) == 200
    assert team.vehicle.design.parts == (Part("Zapper", "weapon", 3, 1000, 5),)


def test_plan_orders_jobs_and_shares_stock_and_cash(owner):
    owner.buy_tires("compact", TireSpec("puncture-resistant"))
    name = "Puncture-resistant tire (compact)"
    owner.execute_command(stock.sell_spares, team_id=owner.team_id, name=name, number=3)
    owner.set_balance(ledger.get_cash_account(owner.team_id), 350)
    tires = {"front left tire": 5, "front right tire": 6, "back left tire": 1}
    owner.apply_damage({RIFLE.id: 1, "top armor": 3, **tires})
    plan = pit_plan.plan_jobs(owner.db, owner.team_id, "tool kit")
    assert [(p.job.item, p.cost.total, p.skip_reason) for p in plan] == [
        ("front right tire", 200, ""),
        ("front left tire", 0, ""),
        ("back left tire", 0, "It has over half of its DP."),
        ("top armor", 100, ""),
        (RIFLE.id, 100, "Only $50 is left."),
    ]
    report = owner.execute_command(pit_plan.perform_all_jobs, team_id=owner.team_id)
    assert report.text == "3 of 3 jobs done, for $300."
    assert len(pit_suggestions.list_suggested_jobs(owner.db, owner.vehicle_id)) == 2


def test_odds_reflect_shared_hours(racer):
    racer.apply_damage({f"{face} armor": armor.plastic for face, armor in BADGER.armor.items()})
    plan = pit_plan.plan_jobs(racer.db, racer.team_id, "tool kit")
    chances, total_chance = pit_plan.estimate_odds(racer.db, racer.team_id, plan, "tool kit")
    assert (chances[0], chances[-1], total_chance) == pytest.approx((1, 0, 0), abs=0.02)


def list_planned_jobs(team, **options):
    plan = pit_plan.plan_jobs(team.db, team.team_id, "tool kit", **options)
    return [(p.job.task, p.job.item, p.cost.total, p.skip_reason) for p in plan]


def test_plan_replaces_destroyed_weapon_with_its_load(owner):
    owner.apply_damage({RIFLE.id: 4, f"{RIFLE.id} ammunition": 2})
    design = owner.vehicle.design
    assert list_planned_jobs(owner, replaces_parts=False) == [
        (JobType.RELOAD, f"{RIFLE.id} ammunition", 70, ""),
        (JobType.JURY_RIG, RIFLE.id, 0, ""),
    ]
    assert list_planned_jobs(owner) == [(JobType.REPLACE, RIFLE.id, 1850, "")]
    report = owner.execute_command(pit_plan.perform_all_jobs, team_id=owner.team_id)
    assert report.text == "1 of 1 job done, for $1,850."
    assert (list_planned_jobs(owner), owner.stock_counts) == ([], {})
    assert owner.vehicle.design == design


@pytest.mark.parametrize(
    ("cash", "task", "cost"), [(1099, JobType.JURY_RIG, 0), (1100, JobType.REPLACE, 1000)]
)
def test_replacement_leaves_cash_for_other_jobs(owner, cash, task, cost):
    owner.apply_damage({"Power plant": 8, "top armor": 3})
    owner.set_balance(ledger.get_cash_account(owner.team_id), cash)
    assert list_planned_jobs(owner) == [
        (task, "Power plant", cost, ""),
        (JobType.REPAIR, "top armor", 100, ""),
    ]


def test_jury_rigged_weapon_is_replaced_and_stocked(owner):
    owner.apply_damage({RIFLE.id: 4})
    owner.perform_job(JobType.JURY_RIG, RIFLE.id)
    assert owner.perform_job(JobType.REPLACE, RIFLE.id) == 1500
    assert owner.stock_counts == {"Recoilless rifle (3 hits, jury-rigged)": 1}
    assert not garage.get_component(owner.db, owner.vehicle_id, RIFLE.id).is_jury_rigged


def test_unfinished_replacement_changes_nothing(owner):
    owner.apply_damage({RIFLE.id: 4})
    assert owner.perform_job(JobType.REPLACE, RIFLE.id, rolls=[12, 2]) == 0
    assert owner.get_remaining(RIFLE.id) == 0


def test_lost_spoiler_is_replaced_and_not_stocked(team):
    team.buy_design(replace(BADGER, parts=(*BADGER.parts, InstalledPart("Spoiler", "spoiler"))))
    team.apply_damage({"back armor": BADGER.armor["back"].plastic})
    assert garage.compute_damaged_handling(team.db, team.vehicle).has_lost_fast_hc
    assert team.perform_job(JobType.REPLACE, "Spoiler") == 325
    assert team.stock_counts == {}
    assert not garage.compute_damaged_handling(team.db, team.vehicle).has_lost_fast_hc


def test_manual_part_is_replaced_from_stock_or_at_its_price(team):
    team.edit_sheet(parts=(Part("MG", "weapon", 3, 900, 20), Part("Zapper", "weapon", 2)))
    team.buy_offer("Machine gun")
    for expected_cost in (0, 900):
        team.apply_damage({"MG": 3})
        assert team.perform_job(JobType.REPLACE, "MG") == expected_cost
    team.apply_damage({"Zapper": 2})
    assert list_planned_jobs(team) == [(JobType.JURY_RIG, "Zapper", 0, "")]
    with pytest.raises(ValidationError, match="Enter the price of the Zapper"):
        team.perform_job(JobType.REPLACE, "Zapper")
    assert team.perform_job(JobType.REPLACE, "Zapper", price=400) == 400
