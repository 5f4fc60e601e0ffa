"""Drives the projector on two offscreen screens, and prints its state after each step as JSON."""

import json
from pathlib import Path

from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication

from rallymarshal.campaign.service import Campaign
from rallymarshal_ui.projector.control import Projector
from rallymarshal_ui.shell.main_window import MainWindow
from support.window_driver import WindowDriver

application = QApplication([])
window = MainWindow()
window.move(0, 0)
window.show()
driver, states = WindowDriver(window), {}
projector_screen = next(screen for screen in application.screens() if screen.name() == "Beamer")


def record_state(step):
    application.processEvents()
    projector_window = Projector.get_instance(window.session).window
    current_screen = application.screenAt(projector_window.geometry().center())
    states[step] = {
        "on": current_screen.name() if projector_window.isVisible() else None,
        "full": projector_window.isVisible()
        and projector_window.geometry() == current_screen.geometry(),
        "is_privacy_mode": window.session.is_privacy_mode,
        "focus": "referee" if application.activeWindow() is window else "elsewhere",
    }


def select_display(name):
    dialog = driver.trigger_menu_item("Choose display")
    dialog.display.set_value(name)
    dialog.accept()
    driver.press_keys("Esc")


window.set_campaign(Campaign.create_file(Path("two.rally")))
driver.press_keys("F5")
record_state("shown")
# Python cannot remove a screen from the offscreen platform, so emit the signals directly.
application.screenRemoved.emit(projector_screen)
record_state("unplugged")
application.screenAdded.emit(projector_screen)
record_state("replugged")
select_display("Laptop")
record_state("laptop chosen")
window.close_campaign()
application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
window.open_campaign(Path("two.rally"))
driver.press_keys("F5")
record_state("reopened")
select_display("Beamer")
record_state("beamer chosen")
driver.press_keys("Shift+F4")
record_state("referee view")
window.close()
print(json.dumps(states))
