"""The data of the event and campaign charts."""

import pytest

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.views import campaign_charts, event_charts
from rallymarshal.core import ledger
from rallymarshal.core.charts import MarkerType
from rallymarshal.games.death_rally.commands import rallies
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.result import Fate, Outcome
from rallymarshal.storage.rows import Team
from support.rallies import RallyDriver


def get_series_points(charts, chart_id):
    chart = next(chart for chart in charts if chart.id == chart_id)
    return {series.name: series.points for series in chart.series}


def play_one_stage_rally(campaign, **speeds):
    rally = RallyDriver(campaign, cars="A1 B1", stage_count=1)
    rally.play_until_fights(**speeds)
    rally.close_stage()
    campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    return rally


def test_event_charts_plot_gaps_positions_and_times_by_stage(campaign):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=60, B1=80, C1=90)
    assert event_charts.build_event_charts(rally.db, rally.event_id) == ()
    rally.close_stage()
    campaign.execute_command(rallies.withdraw_entrant, entrant_id=rally.ids["C1"])
    rally.play_until_fights(A1=90, B1=60)
    rally.close_stage()
    charts = event_charts.build_event_charts(rally.db, rally.event_id)
    assert get_series_points(charts, "times") == {
        "A1": (36_000, 24_000),
        "B1": (27_000, 36_000),
        "C1": (24_000, None),
    }
    assert get_series_points(charts, "gap") == {
        "A1": (12_000, 0),
        "B1": (3_000, 3_000),
        "C1": (0, None),
    }
    assert get_series_points(charts, "positions") == {"A1": (3, 1), "B1": (2, 2), "C1": (1, None)}
    assert [series.name for series in charts[0].get_ranked_series()] == ["A1", "B1", "C1"]
    assert charts[0].format_value(3_000) == "5:00.0"


def test_event_charts_include_markers_and_team_prestige(campaign):
    rally = RallyDriver(campaign, cars="A1 B1")
    rally.play_until_fights(A1=60, B1=60)
    victim, fight = rally.ids["B1"], rally.result.fights[0].fight.id
    rally.submit_answers({answer_keys.get_result_key(fight, victim): Outcome(wrecked=True)})
    rally.submit_answers({answer_keys.get_fate_key(rally.get_vehicle("B1").driver_id): Fate.COMBAT})
    rally.close_stage()
    charts = event_charts.build_event_charts(rally.db, rally.event_id)
    markers = {s.name: [marker.kind for _, marker in s.markers] for s in charts[0].series}
    assert markers == {"A1": [MarkerType.WIN], "B1": [MarkerType.WRECK, MarkerType.DEATH]}
    prestige_gain = sum(
        rally.get_balance(ledger.get_prestige_account(seat))
        for seat in rally.result.crews[rally.ids["A1"]]
    )
    assert prestige_gain > 0
    assert get_series_points(charts, "team-prestige")["A"] == (0, prestige_gain)


@pytest.mark.parametrize("recent_count", [1, 2, 20])
def test_cash_chart_matches_balance_after_each_event(campaign, monkeypatch, recent_count):
    monkeypatch.setattr(campaign_charts, "RECENT_EVENT_COUNT", recent_count)
    expected_balances = [10_000]
    for _ in range(3):
        play_one_stage_rally(campaign, A1=80, B1=60)
        cash = ledger.get_cash_account(campaign.db.find_last_row(Team.Filter(name="A")).id)
        expected_balances.append(postings.get_balance(campaign.db, cash))
        campaign.execute_command(teams.adjust_account, account=cash, amount=7, reason="Found")
    expected_balances.append(expected_balances[-1] + 7)
    recent_charts = campaign_charts.build_campaign_charts(campaign.db)
    assert get_series_points(recent_charts, "cash")["A"] == tuple(
        expected_balances[-recent_count - 2 :]
    )
    all_charts = campaign_charts.build_campaign_charts(campaign.db, all_events=True)
    assert get_series_points(all_charts, "cash")["A"] == tuple(expected_balances)
    assert all_charts[-1].steps == ("Start", "1", "2", "3")
    assert [index for index, _ in all_charts[-1].series[0].markers] == [1, 2, 3]


def test_published_charts_exclude_open_event(campaign):
    play_one_stage_rally(campaign, A1=80, B1=60)
    team = campaign.db.find_last_row(Team.Filter(name="A"))
    campaign.execute_command(
        teams.edit_team, team_id=team.id, name="A", colour=team.colour, is_ledger_public=True
    )
    RallyDriver(campaign, cars="A1 B1")
    before = campaign_charts.build_campaign_charts(campaign.db, published=True)
    campaign.execute_command(
        teams.adjust_account,
        account=ledger.get_cash_account(team.id),
        amount=-500,
        reason="A secret toll",
    )
    assert campaign_charts.build_campaign_charts(campaign.db, published=True) == before
    assert list(get_series_points(before, "cash")) == ["A"]
