import pytest
from PySide6.QtGui import QAccessible

from rallymarshal_ui.shell.main_window import MainWindow
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets import accessibility
from support.window_driver import WindowDriver


@pytest.fixture(scope="session", autouse=True)
def initial_theme(qapp):
    """Scenes and widgets that are built without a window need a theme too."""
    theme.apply_theme("dark")


@pytest.fixture
def window(qtbot):
    window = MainWindow()
    qtbot.addWidget(window)
    window.showNormal()
    window.resize(1366, 768)
    qtbot.waitExposed(window)
    return window


@pytest.fixture
def announcements(monkeypatch):
    """Return a list that receives (text, is_urgent) for each screen-reader announcement."""
    records = []

    class RecordingAccessible:
        AnnouncementPoliteness = QAccessible.AnnouncementPoliteness

        @staticmethod
        def updateAccessibility(event):
            is_urgent = event.politeness() is QAccessible.AnnouncementPoliteness.Assertive
            records.append((event.message(), is_urgent))
            QAccessible.updateAccessibility(event)

    monkeypatch.setattr(accessibility, "QAccessible", RecordingAccessible)
    return records


@pytest.fixture
def driver(window):
    """Starts at the start screen. `driver.window.set_campaign(campaign)` opens a campaign."""
    return WindowDriver(window)
