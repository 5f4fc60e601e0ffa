import json
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rallymarshal.campaign.rules import random_tables
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.service import Campaign
from rallymarshal.core.dice import Dice, DiceSum
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.random_tables import DiceTable, TableEntry
from rallymarshal.core.rule_tables import get_default_tables
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.importers import house_rules
from rallymarshal.storage.rows import HouseRule
from support.importing import build_workbook, list_diagnostics, prepare_import, run_import
from support.rallies import set_house_rule

WEATHER = [(1, 3, "Sun, mostly", "1/2"), (4, 5, "Rain", "1/3"), (6, 6, "Hail", "1/6")]


def get_rows(prepared):
    return [(r["from"], r["to"], r["text"], r["chance"]) for r in prepared.to_json()["rows"]]


def create_foundry_json(key, formula="1d6"):
    results = [{"range": [low, high], key: text} for low, high, text, _ in WEATHER]
    return json.dumps({"name": "Weather", "formula": formula, "results": results})


@pytest.mark.parametrize(
    "content",
    [
        create_foundry_json("text"),
        create_foundry_json("name"),
        create_foundry_json("description").replace("Rain", "<p>Rain</p>"),
        "01-03|Sun, mostly ### Hot\n04-05|Rain\n06|Hail",
        "d6 Weather\n### Daily\n1–3 Sun, mostly\n4 to 5: Rain\n\n6. Hail\n",
        'Our table\nResult,Roll\n"Sun, mostly",3 or less\nRain,4-5\nHail,6+\n',
        "Weight;Text\n3;Sun, mostly\n2;Rain\n1;Hail\n",
        "| d6 | Weather |\n|---|---|\n| 1-3 | Sun, mostly |\n| 4-5 | Rain |\n| 6 | Hail |\n",
        build_workbook([["Min", "Max", "Result"], *(row[:3] for row in WEATHER)]),
    ],
    ids=range(9),
)
def test_every_format_gives_same_rows_and_odds(campaign, content):
    assert get_rows(prepare_import(campaign, "table", content, name="")) == WEATHER


def test_list_without_ranges_is_uniform_despite_leading_numbers(campaign):
    parsed_rows = get_rows(
        prepare_import(campaign, "table", "6 bikers\n2d6 fans\n3 punks", name="")
    )
    assert parsed_rows == [
        (1, 1, "6 bikers", "1/3"),
        (2, 2, "2d6 fans", "1/3"),
        (3, 3, "3 punks", "1/3"),
    ]


def test_range_2_to_12_infers_2d6(campaign):
    parsed_rows = get_rows(prepare_import(campaign, "table", "2-6 Low\n7 Mid\n8-12 High"))
    assert [row[3] for row in parsed_rows] == ["5/12", "1/6", "5/12"]


def test_gaps_and_overlaps_are_reported_and_repaired(campaign):
    text = "d10 Road\n1-4 Oil\n4-8 Ice\n10 Mud"
    assert list_diagnostics(prepare_import(campaign, "table", text)) == [
        "Row 3: Overlap: 4 gives “Oil” and “Ice”. The repair would give 4 to “Oil”.",
        "Row 3: Gap: 9 has no result. The repair would give 9 to the row before it.",
    ]
    repaired_rows = get_rows(prepare_import(campaign, "table", text, repair=True))
    assert [row[:3] for row in repaired_rows] == [(1, 4, "Oil"), (5, 9, "Ice"), (10, 10, "Mud")]
    assert (
        get_rows(prepare_import(campaign, "table", create_foundry_json("text", "1d7"), repair=True))
        == WEATHER
    )


@given(st.lists(st.tuples(st.integers(0, 14), st.integers(0, 5)), min_size=1), st.integers(1, 2))
def test_repaired_table_has_no_flaws(spans, dice_count):
    entries = tuple(TableEntry(low, low + span, str(n)) for n, (low, span) in enumerate(spans))
    table = DiceTable(DiceSum(dice_count, 7), entries)
    if any(table.find_entries(roll) for roll in range(table.dice.minimum, table.dice.maximum + 1)):
        assert table.repair_defects().find_defects() == []


def test_rolls_are_typed_or_seeded_and_undo_never_rerolls(campaign):
    run_import(campaign, "table", create_foundry_json("text"))
    assert (
        campaign.execute_command(random_tables.roll_table, table_id=1, typed_total="4").outcome
        == "Rain"
    )
    with pytest.raises(ValidationError, match="1d6 can't roll 7"):
        campaign.execute_command(random_tables.roll_table, table_id=1, typed_total="7")
    first = campaign.execute_command(random_tables.roll_dice, dice="9d100+2")
    campaign.undo_step()
    campaign.execute_command(random_tables.roll_table, table_id=1)
    assert (
        campaign.execute_command(random_tables.roll_dice, dice="9d100+2").breakdown
        == first.breakdown
    )
    assert (
        campaign.execute_command(random_tables.roll_dice, dice="9d100+2").breakdown
        != first.breakdown
    )


@pytest.mark.parametrize(
    ("text", "expected_chances", "expected_totals"),
    [
        ("1d8 + 1d12\n2-5 Oil\n6+ Ice", ["5/48", "43/48"], range(2, 21)),
        ("1d6 - 1d4 + 1\n1 or less Oil\n2-6 Ice", ["5/12", "7/12"], range(-2, 7)),
    ],
)
def test_unlike_dice_keep_their_totals(campaign, text, expected_chances, expected_totals):
    assert [row[3] for row in get_rows(prepare_import(campaign, "table", text))] == expected_chances
    run_import(campaign, "table", text, encounters=True)
    roll = campaign.execute_command(random_tables.roll_table, table_id=1, typed_total="6")
    assert roll.outcome == "Ice"
    with pytest.raises(ValidationError, match="can't roll 21"):
        campaign.execute_command(random_tables.roll_table, table_id=1, typed_total="21")
    dice, rng = (
        DiceSum.from_notation(get_active_rules(campaign.db, Rules).encounter_dice),
        Random(1),
    )
    assert {dice.roll_total(rng) for _ in range(2000)} == set(expected_totals)


def test_imported_table_replaces_encounters(campaign):
    with pytest.raises(ValidationError, match="Repair the table"):
        run_import(campaign, "table", "d6 Road\n1-2 Goats\n4-6 Bandits", encounters=True)
    run_import(campaign, "table", "d6 Road\n1-3 Goats ### Many\n4-6 bandits", encounters=True)
    rules = get_active_rules(campaign.db, Rules)
    encounters = [(row.max_roll, row.name, row.fight) for row in rules.encounters]
    assert (rules.encounter_dice, encounters) == (
        "1d6",
        [(3, "Goats", False), (None, "Bandits", True)],
    )


def test_events_and_house_rules_round_trip_between_campaigns(campaign, tmp_path):
    set_house_rule(campaign, "climates.moon", {"weather": [{"name": "Dust"}]})
    set_house_rule(campaign, "events.luna", {"name": "Luna", "stages": [{"climate": "moon"}]})
    set_house_rule(campaign, "loan.amount", 5)
    house_rules.save_house_rules(path := tmp_path / "rules.json", campaign.db.find_rows(HouseRule))
    with Campaign.create_file(tmp_path / "other.rally") as other:
        changes = prepare_import(other, "rules", path.read_bytes()).preview.rows
        assert changes[1][1:3] == ["Event: Luna", "new"]
        assert changes[2][2:] == ["replaced", "100000", "5"]
        invalid_json = path.read_text().replace('"value": 5', '"value": -5')
        assert [p.row for p in prepare_import(other, "rules", invalid_json).diagnostics.errors] == [
            3
        ]
        run_import(other, "rules", path.read_bytes())
        assert get_active_rules(other.db, Rules) == get_active_rules(campaign.db, Rules)


def test_track_round_trips_between_campaigns(campaign, tmp_path):
    track = next(iter(get_default_tables("neon-burn")["tracks"].values())) | {"name": "Our loop"}
    rule = HouseRule(game="neon-burn", path="tracks.ours", value=track)
    house_rules.save_house_rules(path := tmp_path / "track.json", [rule])
    (change,) = prepare_import(campaign, "rules", path.read_bytes()).preview.rows
    assert change[:3] == ["Neon Burn", "Track: Our loop", "new"]
    run_import(campaign, "rules", path.read_bytes())
    assert campaign.db.find_last_row(HouseRule).value == track


@pytest.mark.parametrize("title", ["", "d66 Road\n", "1d66 Road\n"])
def test_d66_uses_tens_and_units_digits(campaign, title):
    text = f"{title}11-16 Oil\n21-33 Ice\n34-66 Mud"
    prepared = prepare_import(campaign, "table", text)
    assert [probability for *_, probability in get_rows(prepared)] == ["1/6", "1/4", "7/12"]
    assert not prepared.required_option
    run_import(campaign, "table", text)
    with pytest.raises(ValidationError, match="each digit is 1 to 6"):
        campaign.execute_command(random_tables.roll_table, table_id=1, typed_total="17")
    assert (
        campaign.execute_command(random_tables.roll_table, table_id=1, typed_total="33").outcome
        == "Ice"
    )


def test_d66_produces_all_36_totals():
    rng, dice = Random(1), Dice.from_notation("d66")
    totals = {10 * tens + units for tens in range(1, 7) for units in range(1, 7)}
    assert {dice.roll_total(rng) for _ in range(500)} == totals


def test_final_zero_row_parses_as_d10_ten(campaign):
    assert get_rows(prepare_import(campaign, "table", "1-9 Sun\n0 Snow"))[1] == (
        10,
        10,
        "Snow",
        "1/10",
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("d6\n1,2 Oil\n3, 4, 5 Ice\n6 Mud", [(1, 2, "Oil"), (3, 5, "Ice"), (6, 6, "Mud")]),
        ("1,2,3 Oil\n4-6 Ice", [(1, 3, "Oil"), (4, 6, "Ice")]),
        ("1,2 men\n2,A mine\n3,4 cops", [(1, 1, "2 men"), (2, 2, "A mine"), (3, 3, "4 cops")]),
        ("1,2 bikers\n2,3 vans", [(1, 1, "2 bikers"), (2, 2, "3 vans")]),
    ],
)
def test_comma_separated_rolls_are_distinguished_from_csv_cells(campaign, text, expected):
    assert [
        row[:3] for row in get_rows(prepare_import(campaign, "table", text, name=""))
    ] == expected
