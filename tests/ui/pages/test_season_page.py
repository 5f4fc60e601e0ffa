from rallymarshal.campaign import log
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.autoplay import play_event
from rallymarshal.core import ledger
from rallymarshal.exporters import data_export, loading, seasons
from rallymarshal.exporters.export_types import ExportRequest
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.storage.rows import Balance
from rallymarshal_ui.projector.control import Projector
from support.projector import render_all_scenes
from support.rallies import RallyDriver
from support.random_play import start_sample_event
from support.seasons import store_results
from support.sorting import click_header, get_column_texts


def test_season_table_sorts_by_points(driver, campaign):
    rally = RallyDriver(campaign, "A1 B1 B2", stage_count=1)
    rally.play_until_fights(A1=90, B1=80, B2=60)
    rally.close_stage()
    campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    driver.window.set_campaign(campaign)
    driver.window.show_page("season")
    page = driver.window.workspace.pages["season"]
    assert get_column_texts(page.table, "Points") == ["33", "25"]
    click_header(page.table, "Points")
    assert get_column_texts(page.table, "Team") == ["A", "B"]
    assert get_column_texts(page.events_table, "Winner") == ["A1 A"]


def open_season_page(driver, campaign):
    campaign.execute_command(play_event, event_id=start_sample_event(campaign, "death-race"))
    driver.window.set_campaign(campaign)
    driver.window.show_page("season")
    return driver.window.workspace.pages["season"]


def test_date_is_corrected_from_the_keyboard(driver, campaign):
    page = open_season_page(driver, campaign)
    driver.press_keys("D", "Down", "Enter")
    assert get_column_texts(page.events_table, "Date") == ["14 Mar 2036"]
    combo = driver.window.workspace.navigation_bar.event_combo
    assert combo.currentText() == "1. Death Race · 14 Mar 2036"


def test_grid_shows_latest_events_until_all_are_requested(driver, campaign):
    campaign.execute_command(store_results, orders=["Al Bo"] * 16)
    page = open_season_page(driver, campaign)
    assert [column.title for column in page.table.cell_model.columns[6::14]] == ["#3", "#17"]
    page.all_events_checkbox.click()
    assert get_column_texts(page.table, "#1")[:2] == ["1", "2"]


def test_season_is_projected_and_offered_for_export(driver, campaign):
    open_season_page(driver, campaign)
    driver.press_keys("P")
    assert Projector.get_instance(driver.session).scene_controller.pinned_name == "Season"
    driver.session.export_requested.emit("season")
    assert driver.dialog.type_combo.value == "season"
    driver.dialog.reject()


def test_season_scenes_and_exports_ignore_secrets(qapp, campaign):
    campaign.execute_command(play_event, event_id=start_sample_event(campaign, "death-race"))
    rally = RallyDriver(campaign, "X1 Y1")
    rally.announce_conditions()

    def render_season():
        images = render_all_scenes(campaign, rally.event_id)
        data = loading.load_season_data(campaign.db, ExportRequest("season"))
        scenes = [images[name] for name in ("Season", "Season points", "Records")]
        return scenes, seasons.build_season_report(data)

    before = render_season()
    rally.submit_answers({answer_keys.get_speed_key(car): 95 for car in rally.names})
    account = ledger.get_prestige_account(rally.get_vehicle("X1").driver_id)

    def add_unpublished_prestige(db):
        log.set_undo_label(db, "Unpublished prestige")
        db.insert_row(Balance(kind=account.kind, character_id=account.id, total=999))

    campaign.execute_command(add_unpublished_prestige)
    assert render_season() == before


def test_season_grid_export_has_a_column_for_each_event(campaign):
    campaign.execute_command(store_results, orders=["Al Bo", "Bo"])
    data = loading.load_season_data(campaign.db, ExportRequest("season-grid"))
    table = seasons.tabulate_season_grid(data)
    assert table.columns[6:] == ["1. Sprint · 14 Mar 2037", "2. Sprint · 14 Mar 2037"]
    assert [row[2:] for row in table.rows] == [[43, 1, 2, 2, 2, 1], [25, 1, 1, 1, 1, ""]]
    document = data_export.campaign_to_json(data)
    assert document["seasons"] == []
    assert [row["team"] for row in document["season_grids"][0]["standings"]] == ["Bo", "Al"]
