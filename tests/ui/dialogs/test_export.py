import os
import subprocess
import sys
from threading import Event

import pytest
from PySide6.QtGui import QContextMenuEvent, QGuiApplication, QPageRanges, QPdfWriter
from PySide6.QtWidgets import QApplication, QMenu

from rallymarshal.campaign.roster import teams
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.games.death_rally.commands import new_teams
from rallymarshal_ui.dialogs.import_export import export_dialog
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell
from rallymarshal_ui.widgets.table_view import TableView
from support.clipping import list_elided_texts
from support.rallies import RallyDriver
from support.window_driver import get_table_texts


@pytest.fixture
def dialog(driver, campaign, qtbot):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=60, B1=80, C1=100)
    rally.close_stage()
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+E")
    qtbot.waitUntil(lambda: not driver.dialog.is_busy)
    return driver.dialog


def select_option(qtbot, dialog, field, value):
    field.set_value(value)
    field.activated.emit(field.currentIndex())
    qtbot.waitUntil(lambda: not dialog.is_busy)


def test_enter_saves_public_bulletin_after_overwrite_confirmation(driver, dialog, qtbot, tmp_path):
    assert not dialog.preview.image_label.pixmap().isNull()
    (output_path := tmp_path / "news.html").write_text("old")
    dialog.path_edit.setText(str(output_path))
    driver.press_keys("Enter")
    assert "Save again to replace it" in dialog.error_label.text()
    assert output_path.read_text() == "old"
    driver.press_keys("Enter")
    qtbot.waitUntil(lambda: driver.dialog is None)
    assert "Players&#39; edition" in output_path.read_text()
    assert "<h1>Stage 1</h1>" in output_path.read_text()


def test_preview_follows_options_and_privacy_mode_removes_secrets(driver, dialog, qtbot):
    select_option(qtbot, dialog, dialog.type_combo, "roster")
    assert get_table_texts(dialog.preview.table)[0][:2] == ["A", ""]
    select_option(qtbot, dialog, dialog.edition_combo, True)
    assert get_table_texts(dialog.preview.table)[0][:2] == ["A", "10000"]
    assert dialog.path_edit.text().endswith("test roster (referee).xlsx")

    driver.session.set_privacy_mode(True)
    assert not dialog.preview.table.isVisible()
    qtbot.waitUntil(lambda: not dialog.is_busy)
    assert get_table_texts(dialog.preview.table)[0][:2] == ["A", ""]
    assert dialog.edition_combo.count() == 1


def test_copy_puts_markdown_on_clipboard(driver, dialog, qtbot):
    dialog.copy_button.click()
    qtbot.waitUntil(lambda: driver.dialog is None)
    assert "# Stage 1\n" in QGuiApplication.clipboard().text()


def test_print_dialog_highlights_the_button_that_enter_presses(driver, dialog):
    dialog.reject()
    driver.press_keys("Ctrl+P")
    buttons = driver.dialog.print_button, driver.dialog.ok_button
    assert [(b.isDefault(), b.property("role")) for b in buttons] == [
        (True, "primary"),
        (False, ""),
    ]


def test_print_renders_selected_page_range(driver, dialog, qtbot, tmp_path, monkeypatch):
    printer = QPdfWriter(str(tmp_path / "printed.pdf"))
    printer.setPageRanges(QPageRanges.fromString("2-3"))
    monkeypatch.setattr(export_dialog, "choose_printer", lambda _: printer)
    select_option(qtbot, dialog, dialog.type_combo, "sheets")
    assert dialog.preview.part_combo.count() == 6
    dialog.print_button.click()
    qtbot.waitUntil(lambda: driver.dialog is None)
    assert (tmp_path / "printed.pdf").read_bytes().count(b"/Type /Page\n") == 2


def test_cancel_stops_export_and_writes_no_file(driver, dialog, tmp_path, monkeypatch):
    started, cancelled, stopped = Event(), Event(), Event()

    def render_slowly(db, request, extension, pdf, progress):
        started.set()
        cancelled.wait(10)
        try:
            progress(1, 2)
        except export_dialog.CancelledError:
            stopped.set()
            raise

    monkeypatch.setattr(export_dialog, "render_export", render_slowly)
    dialog.path_edit.setText(str(tmp_path / "never.html"))
    driver.press_keys("Enter")
    assert started.wait(10)
    assert dialog.progress_bar.isVisible()
    driver.press_keys("Escape")
    cancelled.set()
    assert stopped.wait(10)
    assert not (tmp_path / "never.html").exists()


def test_pdf_export_runs_without_display(campaign, tmp_path):
    headless_env = {
        k: v for k, v in os.environ.items() if "DISPLAY" not in k and k != "QT_QPA_PLATFORM"
    }
    headless_env["PYTHONPATH"] = os.pathsep.join(sys.path)
    command = [
        sys.executable,
        "-m",
        "rallymarshal_ui",
        "export",
        campaign.file.path,
        tmp_path / "a.pdf",
    ]
    subprocess.run(command, env=headless_env, check=True, capture_output=True)
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")


def test_table_copy_normalizes_numbers_and_escapes_names(qtbot, window):
    qtbot.addWidget(table_view := TableView("Test", [Column("Name"), Column("Figure")]))
    cell_rows = [
        (create_entrant_cell(EntrantInfo(1, "=1+1")), Cell("−3", note="Nothing")),
        (create_entrant_cell(EntrantInfo(2, "-Ace")), Cell("+12")),
        (create_entrant_cell(EntrantInfo(3, "+1")), Cell("−$1,200")),
        (Cell('"Fast" Eddie'), Cell("+1:09.8")),
        (Cell("a\tb\nc"), Cell("3:57:12.3")),
        (Cell("+1+1"), Cell("–")),
    ]
    table_view.set_rows([Row(n, cells) for n, cells in enumerate(cell_rows)])
    table_view.show()
    point = table_view.viewport().rect().center()
    event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, table_view.mapToGlobal(point))
    QApplication.sendEvent(table_view.viewport(), event)
    menu = table_view.findChild(QMenu)
    next(action for action in menu.actions() if action.text() == "Copy table").trigger()
    with qtbot.waitSignal(menu.destroyed):
        menu.close()
    assert QGuiApplication.clipboard().text().splitlines() == [
        "Name\tFigure\tFigure note",
        "'=1+1\t-3\tNothing",
        "'-Ace\t12\t",
        "'+1\t-1200\t",
        '"""Fast"" Eddie"\t0:01:09.8\t',
        "a b c\t3:57:12.3\t",
        "'+1+1\t\t",
    ]


@pytest.mark.parametrize(("is_retired", "expected"), [(False, "Bees"), (True, "")])
def test_private_sheets_default_to_selected_team(driver, campaign, qtbot, is_retired, expected):
    for name in ("Adders", "Bees"):
        team_id = campaign.execute_command(new_teams.add_quick_team, name=name, cash=0, cars=[])
    if is_retired:
        campaign.execute_command(teams.set_retired, team_id=team_id, retired=True)
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+2", "]", "Ctrl+E")
    select_option(qtbot, driver.dialog, driver.dialog.type_combo, "team")
    assert driver.dialog.request.team == expected


def test_table_preview_elides_no_name(driver, campaign, qtbot):
    campaign.execute_command(new_teams.add_quick_team, name="Nordlicht Works", cash=0, cars=[])
    driver.window.set_campaign(campaign)
    driver.press_keys("Ctrl+E")
    select_option(qtbot, driver.dialog, driver.dialog.type_combo, "roster")
    assert get_table_texts(driver.dialog.preview.table)[0][0] == "Nordlicht Works"
    assert list_elided_texts(driver.dialog.preview.table.grab) == []
