"""After an entry, the referee window is painted first, and the projector just after."""

from PySide6.QtCore import QEvent, QObject

from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal_ui.projector.control import Projector
from rallymarshal_ui.projector.privacy_mode import PrivacyMode
from rallymarshal_ui.projector.scene_controller import SceneController
from support.rallies import RallyDriver
from support.window_driver import process_paint_events


class PaintRecorder(QObject):
    def __init__(self, widget, steps):
        super().__init__(widget)
        self._steps = steps
        widget.installEventFilter(self)

    def eventFilter(self, _widget, event):
        if event.type() == QEvent.Type.Paint:
            self._steps.append("stage sheet")
        return False


def test_projector_receives_latest_view_once_after_referee_paint(campaign, driver, monkeypatch):
    rally = RallyDriver(campaign, stage_count=2)
    driver.window.set_campaign(campaign)
    projector = Projector.get_instance(driver.session)
    projector.toggle_window()
    PrivacyMode.get_instance(driver.session).disable_mode()
    driver.press_keys("Esc")
    driver.enter_texts(4, 3, 1, "")
    process_paint_events()
    steps = []
    PaintRecorder(driver.race_window.race_screen.table.viewport(), steps)
    monkeypatch.setattr(SceneController, "show_view", lambda _, view: steps.append(view))

    driver.race_window.input_controller.submit_answer(80)
    driver.race_window.input_controller.submit_answer(90)
    assert steps == []
    process_paint_events()
    assert steps == ["stage sheet", build_public_view(campaign.db, rally.event_id)]
