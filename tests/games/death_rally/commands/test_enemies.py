from collections import Counter

import pytest
from msgspec import to_builtins

from rallymarshal.campaign.rules import versions
from rallymarshal.campaign.service import Campaign
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.combat.actions import Fire
from rallymarshal.car_wars.combat.engine import replay_turn
from rallymarshal.car_wars.combat.setup import FightSetup
from rallymarshal.car_wars.design.validation import validate_design
from rallymarshal.core.errors import OverrideRequiredError, ValidationError
from rallymarshal.games.death_rally.commands import encounters, enemies
from rallymarshal.games.death_rally.commands.enemy_combatants import list_enemy_combatants
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.encounter_tables import EncounterRow
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.encoding import pack_value
from rallymarshal.storage.rows import RulesVersion
from support.combat import RULES, KeyedRoller, create_car
from support.exports import find_changed_exports, render_all_exports
from support.rallies import RallyDriver, set_house_rule


def start_encounter(campaign, name):
    rally = RallyDriver(campaign, cars="A1 B1")
    rally.play_until_fights(A1=60, B1=70)
    rally.run_stage_command(encounters.force_encounter, car=rally.ids["A1"], name=name)
    return rally


def get_enemies(rally):
    return enemies.get_enemies(rally.db, rally.stage_state.stage.id, rally.ids["A1"])


def list_designs(rally):
    return [enemy.design for enemy in get_enemies(rally).members]


def run_enemy_command(rally, command, **arguments):
    rally.run_stage_command(command, car=rally.ids["A1"], **arguments)


@pytest.mark.parametrize(
    ("name", "count", "budget", "body_kind", "part_id"),
    [
        ("Bandits", 6, 40_000, "cycle", "driver"),
        ("Local ace", 1, 30_000, "car", "ram-plate"),
        ("Punks", 3, 30_000, "car", "driver"),
    ],
)
def test_enemy_vehicles_are_legal_and_within_budget(
    campaign, name, count, budget, body_kind, part_id
):
    group = get_enemies(start_encounter(campaign, name))
    assert len(group.members) == count
    assert 0.89 * budget < group.total_cost <= budget
    for enemy in group.members:
        assert validate_design(group.catalog, enemy.design) == []
        assert group.catalog.bodies[enemy.design.body_id].kind == body_kind
        assert part_id in [part.catalog_id for part in enemy.design.parts]


def test_rolled_kit_is_dealt_out_evenly(campaign):
    rally = start_encounter(campaign, "Barricade")
    rolls = {"Barrier counters": 7, "Grenades": 14, "LAWs": 2, "VLAWs": 6, "SMGs": 3}
    car = rally.ids["A1"]
    rally.submit_answers(
        {
            answer_keys.get_kit_key(car, item.name, item.dice): rolls[item.name]
            for item in rally.result.encounters[car].row.kit
        }
    )
    group = get_enemies(rally)
    assert group.barrier_count == 7
    assert sum((Counter(fan.gear) for fan in group.members), Counter()) == {
        "body-armor": 10,
        "smg": 3,
        "law": 2,
        "vlaw": 6,
        "explosive-hand-grenade": 14,
    }
    assert [sum(fan.gear.values()) for fan in group.members] == [4] * 5 + [3] * 5


def test_terrorists_have_one_tripod_on_each_side(campaign):
    group = get_enemies(start_encounter(campaign, "Terrorists"))
    assert {enemy.number: enemy.tripod_id for enemy in group.members if enemy.tripod_id} == {
        1: "machine-gun",
        4: "recoilless-rifle",
    }
    assert enemies.describe_gear(group.catalog, group.members[0]) == (
        "Machine gun on a tripod, Body armor, SMG, 2 × VLAW, 2 × Explosive grenade"
    )


def test_reroll_changes_only_selected_enemy_and_survives_reopening(campaign):
    rally = start_encounter(campaign, "Punks")
    before = list_designs(rally)
    run_enemy_command(rally, enemies.reroll_enemies, number=2)
    after = list_designs(rally)
    assert [old == new for old, new in zip(before, after, strict=True)] == [True, False, True]
    with Campaign.open_snapshot(campaign.file.path) as snapshot:
        reopened = enemies.get_enemies(snapshot.db, rally.stage_state.stage.id, rally.ids["A1"])
        assert [enemy.design for enemy in reopened.members] == after
    campaign.undo_step()
    assert list_designs(rally) == before
    with pytest.raises(ValidationError, match="no enemy 4: the encounter has 3"):
        run_enemy_command(rally, enemies.reroll_enemies, number=4)


def test_over_budget_replacement_requires_override(campaign):
    rally = start_encounter(campaign, "Local ace")
    (design,) = list_designs(rally)
    run_enemy_command(rally, encounters.force_encounter, name="Punks")
    with pytest.raises(OverrideRequiredError, match=r"over the encounter's budget of \$10,000"):
        run_enemy_command(rally, enemies.set_enemy_design, number=1, design=design)
    run_enemy_command(rally, enemies.set_enemy_design, number=1, design=design, override="Boss")
    assert list_designs(rally)[0] == design


def test_catalog_house_rule_leaves_revealed_enemies_unchanged(campaign):
    rally = start_encounter(campaign, "Local ace")
    before = get_enemies(rally).members
    run_enemy_command(rally, encounters.reveal_encounter)
    campaign.execute_command(
        versions.set_house_rule, rules_type=Catalog, path="accessories.ram-plate.cost", value=9
    )
    assert get_enemies(rally).members == before


def test_ordinary_entries_generate_no_vehicle(campaign, monkeypatch):
    rally = start_encounter(campaign, "Punks")
    before = list_designs(rally)
    monkeypatch.delattr(enemies, "generate_design")
    run_enemy_command(rally, encounters.reveal_encounter)
    rally.close_stage()
    assert list_designs(rally) == before


def test_released_rule_tables_load_and_use_shipped_enemies(campaign):
    rally = start_encounter(campaign, "Terrorists")
    tables = to_builtins(versions.get_active_rules(campaign.db, Rules))
    del tables["enemies"]
    version = campaign.db.get_row(RulesVersion, rally.stage_state.stage.rules_id)

    def store_released_tables(db):
        db.command.label = "Store released tables"
        db.update_row(version, tables=pack_value(tables | {"models": {"Raider": {"hc": 2}}}))

    campaign.execute_command(store_released_tables)
    set_house_rule(campaign, "models.Raider.hc", 3)
    assert len(get_enemies(rally).members) == 6


def test_infeasible_budget_is_reported_for_each_enemy(campaign):
    set_house_rule(campaign, "enemies.Local ace.budget", 100)
    (enemy,) = get_enemies(start_encounter(campaign, "Local ace")).members
    assert enemy.error.startswith("No legal car with ram-plate was found for $100.")


def test_custom_encounter_takes_named_enemies(campaign):
    rally = start_encounter(campaign, "TV report")
    assert get_enemies(rally) is None
    row = EncounterRow(name="Guerrillas", fight=True, enemies="Terrorists")
    run_enemy_command(rally, encounters.set_custom_encounter, row=row)
    assert get_enemies(rally).group.target_modifier == -3


@pytest.mark.parametrize(
    ("name", "count", "start", "hand_weapons", "grenades", "armor_dp"),
    [
        ("Bandits", 6, (-21, 1, 80), ("smg", "law"), ("tear-gas",), 6),
        ("Local ace", 1, (25, -1, 55), (), (), 3),
        ("Punks", 3, (-21, 1, 80), ("shotgun",), ("explosive",) * 4, 0),
        ("Drunken fans", 20, (20.625, -1, 0), (), (), 0),
        ("Terrorists", 6, (12.625, -1, 0), ("smg", "vlaw", "vlaw"), ("explosive",) * 2, 3),
    ],
)
def test_combatants_are_equipped_and_positioned(
    campaign, name, count, start, hand_weapons, grenades, armor_dp
):
    rally = start_encounter(campaign, name)
    combatants = list_enemy_combatants(
        campaign.db, rally.stage_state.stage.id, rally.ids["A1"], first_id=2
    )
    first, people = combatants[0], [person for c in combatants for person in c.crew]
    assert [combatant.id for combatant in combatants] == list(range(2, 2 + count))
    assert (first.position, first.direction, first.speed) == start
    assert len({(c.position, c.offset) for c in combatants}) == count
    assert len({person.name for person in people}) == len(people)
    assert {(p.hand_weapons, p.grenades, p.armor_dp) for p in people} == {
        (hand_weapons, grenades, armor_dp)
    }


@pytest.mark.parametrize(
    ("name", "weapon"), [("Terrorists", "Machine gun"), ("Terrorists", "vlaw"), ("Bandits", "smg")]
)
def test_combat_engine_accepts_enemy_fire(campaign, name, weapon):
    rally = start_encounter(campaign, name)
    combatants = list_enemy_combatants(
        campaign.db, rally.stage_state.stage.id, rally.ids["A1"], first_id=2
    )
    setup = FightSetup((create_car(1, 0), *combatants))
    shot = Fire(2, weapon, 1, distance=3)
    result = replay_turn(RULES, setup, None, [shot], KeyedRoller(1))
    assert result.fight.combatants[2].phase.has_fired


def test_enemy_designs_reach_only_referee_exports(campaign):
    rally = start_encounter(campaign, "Local ace")
    run_enemy_command(rally, encounters.reveal_encounter)

    def render_exports(referee):
        return render_all_exports(campaign, extensions=[".md", ".json"], referee=referee, team="A")

    public_before, referee_before = render_exports(False), render_exports(True)
    run_enemy_command(rally, enemies.reroll_enemies)
    assert render_exports(False) == public_before
    assert public_before["enemies.md"] == b"Enemy sheets are only in the referee's edition."
    assert "enemies.md" in find_changed_exports(referee_before, render_exports(True))
