"""Registers the game, plays it in the window and writes the observations and exports."""

import json
import sys
from pathlib import Path

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.service import Campaign
from rallymarshal.games.plugin import register_game
from rallymarshal.storage.rows import Entrant
from rallymarshal_ui import launch
from rallymarshal_ui.framework.canvas import Canvas
from rallymarshal_ui.framework.registry import UI_PLUGINS
from rallymarshal_ui.projector.control import Projector
from rallymarshal_ui.shell.application import start_application
from support.snail_race.plugin import PLUGIN
from support.snail_race.ui_plugin import UI_PLUGIN
from support.window_driver import WindowDriver, process_paint_events


def list_projected_texts(projector):
    """Return the texts that the projector's current scene draws."""
    texts, canvas = [], Canvas(projector.window.size())
    canvas.draw_text = lambda _area, text, *_, **__: texts.append(text) or 0
    projector.scene_controller.frame.item.scene(canvas)
    return texts


def main():
    register_game(PLUGIN)
    UI_PLUGINS.register_loader(PLUGIN.id, lambda: UI_PLUGIN)
    Campaign.create_file(Path("snails.rally")).close()
    _application, window = start_application(Path("snails.rally"), demo=False)
    sys.excepthook = sys.__excepthook__  # The test reads UI exceptions from stderr.
    driver, observations = WindowDriver(window), {}

    driver.press_keys("Ctrl+K")
    driver.enter_texts("new snail", "Gary Brian")
    driver.press_keys("F5", "Shift+F4")
    driver.enter_texts(3, 5)
    projector = Projector.get_instance(driver.session)
    observations["screen"] = driver.race_window.race_screen.label.text()
    observations["scene"] = list_projected_texts(projector)
    driver.press_keys("Ctrl+Enter", "Enter")
    driver.enter_texts(6, 1)
    driver.press_keys("Ctrl+Enter", "Ctrl+Enter")
    projector.pin_scene("Podium")
    observations["podium"] = list_projected_texts(projector)
    for dock in window.get_docks():
        window.show_dock(dock)
        process_paint_events()
    for number in range(1, len(window.page_specs) + 1):
        driver.press_keys(f"Ctrl+{number}")
        process_paint_events()

    db = driver.session.db
    observations["state"] = driver.session.current_event.state.name
    observations["positions"] = {row.name: row.position for row in db.find_rows(Entrant)}
    observations["audit"] = audit_campaign(db)
    window.close()
    Path("observations.json").write_text(json.dumps(observations))
    for arguments in (["export.json"], ["report.html", "--what", "report"]):
        sys.argv[1:] = ["export", "snails.rally", *arguments]
        assert launch.main() == 0


if __name__ == "__main__":
    main()
