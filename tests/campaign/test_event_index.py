import datetime

from rallymarshal.campaign import event_index
from rallymarshal.campaign.events import dates, eligibility, lifecycle
from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal.campaign.nested_games import NESTED_GAME_IDS
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.views import season
from support.seasons import store_results


def list_titles(campaign):
    db = campaign.db
    return [event_index.format_event_title(db, event) for event in event_index.list_events(db)]


def test_date_is_recorded_corrected_removed_and_undone(campaign):
    campaign.execute_command(store_results, orders=["Al", "Al"])
    campaign.execute_command(dates.set_event_date, event_id=1, day=datetime.date(2036, 2, 9))
    campaign.execute_command(dates.set_event_date, event_id=2, day=None)
    assert list_titles(campaign) == ["1. Sprint · 9 Feb 2036", "2. Sprint"]
    campaign.undo_step()
    campaign.undo_step()
    assert list_titles(campaign) == ["1. Sprint · 14 Mar 2037", "2. Sprint · 14 Mar 2037"]


def test_simulated_campaign_has_no_dates(tmp_path):
    with Campaign.create_in_memory(tmp_path / "a.rally", simulated=True) as campaign:
        campaign.execute_command(store_results, orders=["Al"])
        assert list_titles(campaign) == ["1. Sprint"]


def test_nested_events_are_not_listed_numbered_or_scored(campaign, monkeypatch):
    monkeypatch.setattr(event_index, "NESTED_GAME_IDS", {"duel"})
    for game, name in (("death-race", "Al"), ("duel", "Bandit")) * 2:
        campaign.execute_command(store_results, orders=[name], game=game)
    db = campaign.db
    assert event_index.get_event_numbers(db) == {1: 1, 3: 2}
    assert lifecycle.get_current_event(db).id == 3
    assert [(row.name, row.points) for row in season.compute_season_table(db)] == [("Al", 50)]
    assert eligibility.list_one_off_names(db) == ["Al"]


def test_plugin_and_game_agree_on_nesting():
    for game_id, adapter in ADAPTERS.items():
        assert adapter.game.is_nested == (game_id in NESTED_GAME_IDS), game_id
