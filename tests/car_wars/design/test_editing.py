from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design import armor_spreading, editing
from rallymarshal.car_wars.design.model import AmmunitionLoad
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.vehicles import Location
from rallymarshal.core.rule_tables import load_rules

CATALOG = load_rules(Catalog)
SEDAN = editing.create_design(CATALOG, "sedan")


def test_turret_follows_its_weapons():
    one = editing.add_part(CATALOG, SEDAN, "machine-gun", Location.TURRET)
    two = editing.add_part(CATALOG, one, "machine-gun", Location.TURRET)
    linked = editing.link_parts(CATALOG, two, ["Machine gun", "Machine gun 2"])
    assert (one.turret_id, two.turret_id) == ("turret-1", "turret-2")
    assert editing.uninstall_part(CATALOG, linked, "Machine gun 2") == one
    assert editing.move_part(CATALOG, one, "Machine gun", Location.BACK).turret_id == ""


def test_magazine_adds_and_removes_a_load():
    armed = editing.add_part(CATALOG, SEDAN, "rocket-launcher")
    design = editing.add_part(CATALOG, armed, "extra-magazine")
    assert editing.get_part(design, "Rocket launcher").loads == (AmmunitionLoad(20),)
    assert editing.uninstall_part(CATALOG, design, "Extra magazine") == armed


def test_change_of_body_replaces_wheels_faces_and_plant():
    guarded = editing.add_part(CATALOG, SEDAN, "wheelguard")
    cycle = editing.change_body(CATALOG, guarded, "heavy-cycle")
    assert list(cycle.tires) == list(cycle.armor) == ["front", "back"]
    assert (cycle.plant_id, [part.id for part in cycle.parts]) == ("medium-cycle", ["Driver"])
    assert editing.remove_sidecar(editing.add_sidecar(CATALOG, cycle, "light-sidecar")) == cycle


def test_armor_takes_the_spare_weight_or_money():
    assert compute_stats(CATALOG, armor_spreading.spread_armor(CATALOG, SEDAN)).total_weight == 5093
    design = armor_spreading.spread_armor(CATALOG, SEDAN, max_cost=4000)
    assert compute_stats(CATALOG, design).total_cost == 3998
