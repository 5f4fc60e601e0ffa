import pytest
import xlsxwriter
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QApplication

from rallymarshal.campaign.rules import versions
from rallymarshal.campaign.rules.season_rules import SeasonRules
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import evaluate_rules
from rallymarshal.storage.rows import AdHocRoll, Answer, Event, EventState, Team, Vehicle
from rallymarshal_ui.dialogs.import_export import import_dialog
from rallymarshal_ui.pages.timeline.editors import get_editor_factory
from rallymarshal_ui.shell.actions import list_pages
from support.importing import HORNET_STAT_BLOCK, ROSTER_CSV, TIMES_CSV, run_import
from support.rallies import RallyDriver, set_house_rule
from support.window_driver import get_table_texts


@pytest.fixture(autouse=True)
def active_campaign(driver, campaign):
    driver.window.set_campaign(campaign)
    yield
    QGuiApplication.clipboard().clear()


def paste_text(driver, text):
    QGuiApplication.clipboard().setText(text)
    driver.press_keys("Ctrl+V")
    return driver.dialog


def drop_file(driver, path):
    mime = QMimeData()
    mime.setUrls([QUrl.fromLocalFile(path)])
    input_state = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    driver.window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, *input_state))
    QApplication.processEvents()
    return driver.dialog


def test_pasted_stat_line_is_previewed_and_imported_on_enter(driver, campaign):
    assert get_table_texts(paste_text(driver, HORNET_STAT_BLOCK).preview_table)[0][:3] == [
        "Hornet",
        "car",
        "3, 4 above 60",
    ]
    driver.press_keys("Enter")
    assert [car.name for car in campaign.db.find_rows(Vehicle)] == ["Hornet"]


def test_dropped_file_imports_with_selected_encoding(driver, campaign, tmp_path):
    (path := tmp_path / "teams.csv").write_bytes("Team,Cash\nŁódź,5\n".encode("cp1250"))
    dialog = drop_file(driver, path)
    dialog.encoding_combo.setFocus()
    driver.press_keys(*["Down"] * 4)
    dialog.accept()
    assert [team.name for team in campaign.db.find_rows(Team)] == ["Łódź"]


def test_sheet_question_is_answered_by_keys(driver, campaign, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "teams.xlsx") as workbook:
        for name in ("Red", "Blue"):
            sheet = workbook.add_worksheet(name)
            sheet.write_row(0, 0, ["Team", "Cash"])
            sheet.write_row(1, 0, [name, 5])
    dialog = drop_file(driver, path)
    assert (dialog.focusWidget(), dialog.ok_button.isEnabled()) == (dialog.sheet_combo, False)
    driver.press_keys("B", "Enter")
    assert [team.name for team in campaign.db.find_rows(Team)] == ["Blue"]


def test_error_is_listed_by_row_and_blocks_import(driver):
    dialog = paste_text(driver, "Car,SS1\nAnt,95\n")
    assert get_table_texts(dialog.diagnostics_table)[0][0] == "2"
    assert not dialog.ok_button.isEnabled()
    dialog.options_bar.editors["results", "unit"].setFocus()
    driver.press_keys("Down")
    assert get_table_texts(dialog.preview_table) == [["Ant", "", "", "1:35.0"]]
    assert dialog.ok_button.isEnabled()


def test_ledger_constraint_violation_is_listed_before_import(driver):
    dialog = paste_text(driver, "Team,Debt,Arrears\nRed,100,0\nBlue,100,200\n")
    assert get_table_texts(dialog.diagnostics_table)[0][0] == "3"
    assert not dialog.ok_button.isEnabled()


def test_cancel_stops_long_import(driver, campaign, monkeypatch):
    dialog = paste_text(driver, ROSTER_CSV)
    monkeypatch.setattr(import_dialog, "_PROGRESS_DELAY_SECONDS", 0)
    dialog.progress_bar.valueChanged.connect(
        lambda: campaign.db.command.step_id and dialog.cancel_button.click()
    )
    driver.press_keys("Enter")
    assert dialog.error_label.text() == "Cancelled. Nothing was imported."
    assert campaign.db.find_rows(Team) == ()


def test_imported_results_render_on_every_page_and_resume(driver, campaign):
    paste_text(driver, TIMES_CSV)
    driver.press_keys("Enter")
    assert get_table_texts(driver.race_window.race_screen.table)[0][-2:] == ["4:00.1", "5:00.1"]
    driver.press_keys("F5")
    for page in reversed(list_pages()):
        driver.window.show_page(page.id)
        driver.window.grab()
    for dock in driver.race_window.docks.values():
        dock.raise_()
        QApplication.processEvents()
    driver.press_keys("F5")
    dialog = driver.trigger_menu_item("Resume imported")
    for _, hc, _ in dialog.car_fields.values():
        hc.setText("3")
    dialog.accept()
    assert campaign.db.find_last_row(Event).state is EventState.OPEN
    driver.press_keys("Enter")
    assert (driver.result.number, driver.result.stage_count) == (3, 3)


def test_dice_box_rolls_without_modifying_stage(driver, campaign):
    run_import(campaign, "table", "d6 Road\n1-3 Oil\n4-6 Ice")
    RallyDriver(campaign)
    driver.press_keys("Ctrl+D", "Ctrl+A")
    driver.enter_texts("3d1+2")
    dice_box = driver.race_window.docks["dice-box"].panel.dice_box
    dice_box.table_total_edit.setFocus()
    driver.enter_texts("5")
    assert [(r.total, r.outcome) for r in campaign.db.find_rows(AdHocRoll)] == [(5, ""), (5, "Ice")]
    assert get_table_texts(dice_box.table_view) == [["1–3", "Oil", "50%"], ["4–6", "Ice", "50%"]]
    assert campaign.db.find_rows(Answer) == ()
    driver.session.set_privacy_mode(True)
    assert (
        get_table_texts(dice_box.table_view),
        dice_box.last_roll_label.text(),
        dice_box.table_combo.currentText(),
    ) == ([], "", "Table 1")
    driver.press_keys("Escape", "Space")
    assert campaign.db.find_rows(Answer) != ()


def test_dropped_rules_file_is_detected(driver, campaign, tmp_path):
    set_house_rule(campaign, "loan.amount", 5)
    driver.trigger_menu_item("Export rules").save_rules(path := tmp_path / "ours.json")
    campaign.undo_step()
    assert get_table_texts(drop_file(driver, path).preview_table)[0][2:] == [
        "replaced",
        "100000",
        "5",
    ]


def test_imported_time_is_editable_in_correction(driver, campaign):
    driver.session.show_event(run_import(campaign, "results", TIMES_CSV))
    stage_state = driver.session.stage_state
    questions = evaluate_rules(campaign.db, stage_state.stage)[1].questions.values()
    editable = {
        question.prompt for question in questions if get_editor_factory(stage_state, question)
    }
    assert {"Stage time of Ant", "Penalty for Ant"} <= editable


def test_preview_shows_conflict_with_campaign(driver, campaign):
    run_import(campaign, "results", TIMES_CSV)
    dialog = paste_text(driver, TIMES_CSV)
    assert "A rally never pays twice" in get_table_texts(dialog.diagnostics_table)[0][1]
    assert not dialog.ok_button.isEnabled()


def test_season_scale_round_trips_as_house_rule(driver, campaign, tmp_path):
    campaign.execute_command(
        versions.set_house_rule, rules_type=SeasonRules, path="scale.points", value=[3, 1]
    )
    driver.trigger_menu_item("Export rules").save_rules(path := tmp_path / "ours.json")
    with Campaign.create_file(tmp_path / "other.rally") as other:
        run_import(other, "rules", path.read_bytes())
        assert versions.get_active_rules(other.db, SeasonRules).scale.points == (3, 1)


MESSY_SHEET = """Pos,Car,SS1,SS2,Lateness,Status,Total
,Target,1:50.0,5:00.0,,,
1,Wasp,2:15.1,5:53.2,,OK,8:08.3
2,Hornet,2:05.1,5:43.2,1:00,OK,8:48.3
,Moth,2:00.6,5:05.5,,OTL,
"""


def test_messy_sheet_is_resolved_by_keys(driver, campaign):
    dialog = paste_text(driver, MESSY_SHEET)
    view = dialog.source_view
    assert [row[0] for row in get_table_texts(dialog.diagnostics_table)] == ["1", "2", "5"]
    assert dialog.focusWidget() is view.role_combos[4]
    driver.press_keys("P", "Enter")
    assert (view.role_combos[4].value, dialog.focusWidget()) == ("penalty", view.table)
    assert view.row_hint.isVisible()
    driver.press_keys("Space")
    assert not view.row_hint.isVisible()
    assert get_table_texts(dialog.preview_table)[0][0] == "Target"
    driver.press_keys("Delete", "Enter")
    assert dialog.focusWidget() is view.status_combos["OTL"]
    assert not dialog.ok_button.isEnabled()
    driver.press_keys("O")
    assert get_table_texts(dialog.preview_table) == [
        ["Wasp", "", "", "2:15.1", "5:53.2"],
        ["Hornet", "", "", "2:05.1", "5:43.2 +1:00.0"],
        ["Moth", "", "withdrawn", "2:00.6", "5:05.5"],
    ]
    driver.press_keys("Enter")
    assert len(campaign.db.find_rows(Event)) == 1


def test_every_status_word_keeps_its_picker(driver):
    words = "Oak", "Elm", "Ash", "Fir", "Yew", "Box", "Bay", "Fig", "Gum", "Tea"
    rows = (f"Car {word},1:1{index}.0,{word}" for index, word in enumerate(words))
    dialog = paste_text(driver, "\n".join(("Car,SS1,Status", "Ant,1:00.0,", *rows)))
    for _ in words:
        assert not dialog.focusWidget().visibleRegion().isEmpty()
        driver.press_keys("F", *["Enter"] * (dialog.focusWidget().accessibleName()[-3:] != "Tea"))
    combos = dialog.source_view.status_combos
    assert {word: combo.value for word, combo in combos.items()} == dict.fromkeys(words, "finished")


def test_privacy_mode_hides_source_rows(driver):
    driver.session.set_privacy_mode(True)
    dialog = paste_text(driver, MESSY_SHEET)
    assert (dialog.source_view.table.model().rowCount(), dialog.tabs.isTabVisible(1)) == (0, False)
