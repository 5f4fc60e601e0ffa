import pytest

from rallymarshal.campaign import log
from rallymarshal.campaign.events import eligibility, lifecycle, prizes
from rallymarshal.campaign.events.autoplay import play_event
from rallymarshal.campaign.events.prizes import Prize
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules.house_rule_edits import edit_setting
from rallymarshal.campaign.rules.season_rules import SeasonRules
from rallymarshal.campaign.rules.versions import set_house_rule
from rallymarshal.campaign.views import season, statements
from rallymarshal.campaign.views.season_records import list_records
from rallymarshal.campaign.views.season_results import build_season_results
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import settlements
from rallymarshal.games.neon_burn.commands.races import FIELD_NAME
from rallymarshal.importers.house_rules import SavedRule, replace_house_rules
from rallymarshal.storage.rows import RefereeAction
from support import random_play
from support.rallies import RallyDriver
from support.seasons import store_results


def play_settled_rally(campaign, **speeds):
    rally = RallyDriver(campaign, "A1 A2 B1", stage_count=1)
    rally.play_until_fights(**speeds)
    rally.close_stage()
    campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    return rally


def get_season_rows(campaign, *season_args):
    return [
        (r.name, r.position, r.points, r.wins)
        for r in season.compute_season_table(campaign.db, *season_args)
    ]


def test_every_entrant_scores_on_configurable_scale(campaign):
    play_settled_rally(campaign, A1=90, A2=60, B1=80)
    play_settled_rally(campaign, A1=80, A2=60, B1=90)
    assert get_season_rows(campaign) == [("A", 1, 73, 1), ("B", 2, 43, 1)]
    rule = {"rules_type": SeasonRules}
    campaign.execute_command(set_house_rule, **rule, path="scale.best_entrant_only", value=True)
    assert get_season_rows(campaign) == [("A", 1, 43, 1), ("B", 1, 43, 1)]
    campaign.execute_command(set_house_rule, **rule, path="scale.points", value=[3])
    assert get_season_rows(campaign) == [("A", 1, 3, 1), ("B", 1, 3, 1)]


def test_new_season_starts_empty_and_preserves_previous_season(campaign):
    play_settled_rally(campaign, A1=90, A2=60, B1=80)
    campaign.execute_command(season.start_season, name="2038")
    assert get_season_rows(campaign) == []
    play_settled_rally(campaign, A1=80, A2=60, B1=90)
    assert get_season_rows(campaign) == [("A", 1, 33, 0), ("B", 2, 25, 1)]
    assert get_season_rows(campaign, 0) == [("A", 1, 40, 1), ("B", 2, 18, 0)]
    assert get_season_rows(campaign, None) == [("A", 1, 73, 1), ("B", 2, 43, 1)]


def start_format_0001_season(db, *, name):
    log.write_log_entry(db, name)
    db.insert_row(RefereeAction(kind="season", detail={"name": name, "after_event": 1}))


def edit_scale(db):
    edit_setting(db, rules_type=SeasonRules, path=("scale", "points"), value=[3, 2, 1])


def import_scale(db):
    replace_house_rules(db, [SavedRule("season", "scale.points", [3, 2, 1])])


@pytest.mark.parametrize("change_scale", [edit_scale, import_scale])
@pytest.mark.parametrize("start_season", [season.start_season, start_format_0001_season])
def test_ended_season_keeps_its_scale(campaign, start_season, change_scale):
    play_settled_rally(campaign, A1=90, A2=60, B1=80)
    campaign.execute_command(start_season, name="2038")
    play_settled_rally(campaign, A1=80, A2=60, B1=90)
    campaign.execute_command(change_scale)
    assert get_season_rows(campaign) == [("B", 1, 3, 1), ("A", 2, 3, 0)]
    assert get_season_rows(campaign, 0) == [("A", 1, 40, 1), ("B", 2, 18, 0)]
    assert get_season_rows(campaign, None) == [("A", 1, 43, 1), ("B", 2, 21, 1)]


def test_open_event_counts_in_new_season(campaign):
    open_rally = RallyDriver(campaign, "C1 D1", stage_count=1)
    play_settled_rally(campaign, A1=90, A2=60, B1=80)
    campaign.execute_command(season.start_season, name="2038")
    open_rally.play_until_fights(C1=90, D1=60)
    open_rally.close_stage()
    campaign.execute_command(lifecycle.settle_event, event_id=open_rally.event_id)
    assert get_season_rows(campaign) == [("C", 1, 25, 1), ("D", 2, 18, 0)]
    assert get_season_rows(campaign, 0) == [("A", 1, 40, 1), ("B", 2, 18, 0)]


def test_custom_prizes_are_split_on_tie_previewed_and_paid_once(campaign):
    rally = RallyDriver(campaign, stage_count=1)
    campaign.execute_command(
        prizes.set_prizes, event_id=rally.event_id, prizes=[Prize(1001, 3), Prize(500, 1)]
    )
    rally.play_until_fights(A1=90, B1=90, C1=60)
    rally.close_stage()
    preview = settlements.get_settlement(rally.db, rally.event_id)
    campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    assert settlements.get_settlement(rally.db, rally.event_id) == preview
    car = rally.get_vehicle("B1")
    assert rally.get_balance(ledger.get_prestige_account(car.gunner_id)) == 4
    # $10,000 + $750 + $4,000 in prizes + 9 prestige × $5,000 − $25,000
    assert rally.get_balance(ledger.get_cash_account(car.team_id)) == 34_750
    with pytest.raises(ValidationError, match="never pays twice"):
        campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)


def test_ledger_search_finds_prize_by_game_stage_term(campaign):
    event_id = random_play.start_sample_event(campaign, "neon-burn")
    campaign.execute_command(prizes.set_prizes, event_id=event_id, prizes=[Prize(700)] * 9)
    campaign.execute_command(play_event, event_id=event_id)
    accounts = [
        ledger.get_cash_account(team) for team in entrants.get_team_ids(campaign.db, event_id)
    ]

    def find_amounts(search_text):
        results = (statements.iter_statement(campaign.db, a, search=search_text) for a in accounts)
        return {entry.line.amount for entries in results for entry in entries}

    assert find_amounts("after Segment") == {700}
    assert find_amounts("after stage") == set()


@pytest.mark.parametrize(
    ("orders", "expected"),
    [
        (["Bo Al Cy", "Al Cy Bo"], [("Al", 1), ("Bo", 2), ("Cy", 3)]),
        (["Cy Al Bo", "Cy Bo Al"], [("Cy", 1), ("Al", 2), ("Bo", 2)]),
        (["Al Bo", "Cy bo", "Cy Al"], [("Cy", 1), ("Al", 2), ("bo", 3)]),
        (["Al", "Bo", "Cy Bo"], [("Bo", 1), ("Al", 2), ("Cy", 2)]),
    ],
)
def test_equal_points_are_ranked_by_countback(campaign, orders, expected):
    campaign.execute_command(set_house_rule, rules_type=SeasonRules, path="scale.points", value=[0])
    campaign.execute_command(store_results, orders=orders)
    assert [row[:2] for row in get_season_rows(campaign)] == expected


def test_grid_chart_and_records_include_one_off_racers(campaign):
    play_settled_rally(campaign, A1=90, A2=60, B1=80)
    campaign.execute_command(store_results, orders=["Moth B", "Moth A", "B Moth"])
    results = build_season_results(campaign.db)
    assert [
        (row.name, row.points, [row.format_finish(event.id) for event in results.events])
        for row in results.rows
    ] == [
        ("Moth", 68, ["", "1", "1", "2"]),
        ("B", 61, ["2", "2", "", "1"]),
        ("A", 58, ["1, 3", "", "2", ""]),
    ]
    assert results.chart.series[0].points == (0, 0, 25, 50, 68)
    assert results.chart.get_step_title(2) == "2. Sprint · 14 Mar 2037"
    records = {record.title: (record.value, record.holder) for record in list_records(campaign.db)}
    assert records["Most wins in a row"] == records["Most wins"] == ("2", "Moth")
    assert records["Most events"] == ("3", "Moth and B")
    assert records["Closest finish"][1] == "1. Custom rally"


def test_the_field_is_neither_scored_nor_remembered(campaign):
    event_id = random_play.start_sample_event(campaign, "neon-burn")
    campaign.execute_command(play_event, event_id=event_id)
    assert FIELD_NAME in [
        e.name for e in entrants.get_entrant_infos(campaign.db, event_id).values()
    ]
    assert FIELD_NAME not in [
        *(row.name for row in season.compute_season_table(campaign.db)),
        *eligibility.list_one_off_names(campaign.db),
        *(entry.name for entry in eligibility.list_line_up(campaign.db, event_id)),
    ]
