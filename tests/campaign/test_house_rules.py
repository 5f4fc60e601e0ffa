import pytest

from rallymarshal.campaign.rules import house_rule_edits, house_rules, setting_text
from rallymarshal.campaign.rules.house_rules import ABSENT
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.state import evaluate_rules
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.core import rule_tables
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Basis
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import HouseRule
from support.rallies import RallyDriver

RULES_TYPES = house_rules.get_rulebook_types()


def edit_rule(campaign, path, value):
    campaign.execute_command(
        house_rule_edits.edit_setting, rules_type=Rules, path=path, value=value
    )
    return get_active_rules(campaign.db, Rules)


@pytest.mark.parametrize("rules_type", RULES_TYPES.values(), ids=RULES_TYPES)
def test_every_table_is_listed_with_explanation_and_round_trips(campaign, rules_type):
    sections = house_rules.build_sections(campaign.db, rules_type)
    nonempty_tables = {
        name
        for name, value in rule_tables.get_default_tables(rules_type.game).items()
        if value not in ({}, [])
    }
    assert {section.path[0] for section in sections} >= nonempty_tables
    for setting in (s for section in sections for row in section.rows for s in row):
        assert house_rules.find_setting_metadata(rules_type, setting.path), setting.path
        assert not setting.changed
        assert (
            setting_text.parse_setting(
                setting.value_type, setting_text.format_setting(setting.value)
            )
            == setting.value
        )


def test_restoring_default_removes_house_rule(campaign):
    assert edit_rule(campaign, ("roads", 2, "dh"), 4).roads[2].dh == 4
    assert edit_rule(campaign, ("roads", 0, "lanes"), None).roads[0].lanes is None
    assert [rule.path for rule in campaign.db.find_rows(HouseRule)] == ["roads"]
    campaign.execute_command(house_rule_edits.restore_default, rules_type=Rules, path=("roads",))
    assert campaign.db.find_rows(HouseRule) == ()


def test_rows_can_be_added_and_removed(campaign):
    campaign.execute_command(house_rule_edits.duplicate_row, rules_type=Rules, path=("roads", 1))
    roads = get_active_rules(campaign.db, Rules).roads
    assert [road.max_roll for road in roads] == [2, 3, 4, 5, 6, None]
    assert [road.max_roll for road in edit_rule(campaign, ("roads", 0), ABSENT).roads] == [
        3,
        4,
        5,
        6,
        None,
    ]


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (("roads", 1, "upto"), 1, '"Up to" must increase on each row'),
        (("hazard_roll", "mph_per_point"), 0, "mph_per_point"),
    ],
)
def test_invalid_table_is_rejected(campaign, path, value, cause):
    with pytest.raises(ValidationError, match=cause):
        edit_rule(campaign, path, value)
    assert campaign.db.find_rows(HouseRule) == ()


def test_rule_change_does_not_affect_closed_or_started_stage(campaign):
    rally = RallyDriver(campaign, "A1")
    rally.play_until_fights(A1=90)
    rally.close_stage()
    first = rally.stage_state.stage
    rally.announce_conditions()
    edit_rule(campaign, ("hazard_roll", "navigator"), 5)
    rally.reveal_speeds(A1=90)
    rally.roll_hazards()
    assert evaluate_rules(rally.db, first)[0].hazards[1].total == 3
    assert rally.result.hazards[1].total == 3
    rally.close_stage()
    rally.play_until_fights(A1=90)
    assert rally.result.hazards[1].total == -1
    assert rally.result.hazards[1].breakdown.basis is Basis.HOUSE_RULE


def test_copied_row_does_not_keep_aliases(campaign):
    campaign.execute_command(
        house_rule_edits.duplicate_row,
        rules_type=Catalog,
        path=("weapons", "machine-gun"),
        name="Pea shooter",
    )
    weapons = get_active_rules(campaign.db, Catalog).weapons
    assert (weapons["machine-gun"].aliases[0], weapons["pea-shooter"].aliases) == ("MG", ())
