"""Every number in the rule tables has a range, and stored values outside it still load."""

import json

import pytest
from msgspec import inspect

from rallymarshal.campaign.rules import house_rule_edits, house_rules
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.stages.state import load_stage_input
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import HouseRule
from support.importing import list_diagnostics, prepare_import
from support.rallies import RallyDriver

MAX_MAGNITUDE = 1_000_000
MAX_DOLLARS = 1_000_000_000
DOLLAR_FIELDS = {
    *("Bikes.worth_plus", "Bikes.worth_step", "Car.budget", "VehicleRow.worth", "Effect.amount"),
    *(
        "Clones.price",
        "Clones.programming",
        "PriceListEntry.price",
        "Loan.amount",
        "Loan.instalment",
    ),
    *("EnemyGroup.budget", "Prizes.purse_per_stage", "Ransoms.per_prestige"),
    "RepairCosts.metal_point",
    *("RepairCosts.armor_point", "Sponsorship.per_prestige", "Style.reserve", "TireType.price"),
}


def find_number_ranges(value_type, field_name=""):
    match value_type:
        case inspect.Metadata(extra={"input_limit": (minimum, maximum)}):
            yield field_name, minimum, maximum
        case inspect.IntType(ge=ge, gt=gt, le=le) | inspect.FloatType(ge=ge, gt=gt, le=le):
            yield field_name, gt if ge is None else ge, le
        case inspect.StructType(cls=cls, fields=fields):
            for field in fields:
                yield from find_number_ranges(field.type, f"{cls.__name__}.{field.name}")
        case inspect.UnionType(types=member_types) | inspect.TupleType(item_types=member_types):
            for member_type in member_types:
                yield from find_number_ranges(member_type, field_name)
        case inspect.DictType(value_type=item_type) | inspect.CollectionType(item_type=item_type):
            yield from find_number_ranges(item_type, field_name)
        case _:
            non_numeric = inspect.StrType | inspect.BoolType | inspect.NoneType
            assert isinstance(value_type, non_numeric | inspect.EnumType | inspect.LiteralType)


@pytest.mark.parametrize("rules_type", house_rules.get_rulebook_types().values())
def test_every_number_is_bounded(rules_type):
    ranges = list(find_number_ranges(inspect.type_info(rules_type)))
    unbounded_fields = [
        name
        for name, *bounds in ranges
        if None in bounds
        or max(map(abs, bounds)) > (MAX_DOLLARS if name in DOLLAR_FIELDS else MAX_MAGNITUDE)
    ]
    assert ranges
    assert unbounded_fields == []


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        (
            ("fight", "straights_first"),
            101,
            "fight.straights_first must be from 0 to 100, not 101.",
        ),
        (("roads", 0, "lanes"), -1, "roads[0].lanes must be from 0 to 100, not -1."),
        (
            ("handling", "off_road_loss", "car"),
            500,
            "handling.off_road_loss.car must be from 0 to 100, not 500.",
        ),
    ],
)
def test_edit_rejects_out_of_range_value(campaign, path, value, expected):
    with pytest.raises(ValidationError) as error:
        campaign.execute_command(
            house_rule_edits.edit_setting, rules_type=Rules, path=path, value=value
        )
    assert str(error.value) == expected
    assert campaign.db.find_rows(HouseRule) == ()


def test_rules_import_rejects_out_of_range_value(campaign):
    rule = {"game": "death-rally", "path": "fight.straights_first", "value": 999_999_999}
    content = json.dumps({"format": "rally-marshal-rules", "version": 1, "rules": [rule]})
    (diagnostic,) = list_diagnostics(prepare_import(campaign, "rules", content))
    assert diagnostic.endswith("fight.straights_first must be from 0 to 100, not 999999999.")


def test_stored_out_of_range_values_load_and_remain_editable(campaign):
    def insert_stored_rules(db):
        db.command.label = "House rules"
        db.insert_row(
            HouseRule(game="death-rally", path="fight.straights_first", value=999_999_999)
        )
        db.insert_row(HouseRule(game="death-rally", path="prestige.kill", value=5000))

    campaign.execute_command(insert_stored_rules)
    rally = RallyDriver(campaign, "A1 B1")
    rally.play_until_fights(A1=90, B1=90)
    assert [sorted(cars) for cars in rally.list_fights()] == [["A1", "B1"]]
    assert load_stage_input(campaign.db, rally.stage_state.stage).rules.prestige.kill == 5000
    campaign.execute_command(
        house_rule_edits.edit_setting,
        rules_type=Rules,
        path=("fight", "straights_first"),
        value=100,
    )
    rules = get_active_rules(campaign.db, Rules)
    assert (rules.fight.straights_first, rules.prestige.kill) == (100, 5000)
