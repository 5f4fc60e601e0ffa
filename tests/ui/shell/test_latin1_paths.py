"""The window handles file names that are not valid UTF-8."""

import os
import sys

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication

from rallymarshal.campaign.service import Campaign
from rallymarshal.storage.rows import Team
from rallymarshal_ui.framework.file_dialogs import get_default_directory

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="requires non-Unicode file names")


def drop_file(window, path):
    mime = QMimeData()
    mime.setUrls([QUrl.fromEncoded(path.as_uri().encode())])
    input_state = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, mime, *input_state))
    QApplication.processEvents()


def test_dropped_latin1_files_open_and_import(driver, tmp_path, empty_home):
    (directory := tmp_path / os.fsdecode(b"\xe9t\xe9")).mkdir()
    path = directory / os.fsdecode(b"caf\xe9.rally")
    Campaign.create_file(path).close()
    path.with_suffix(".csv").write_text("Team,Cash\nRed,5\n")
    drop_file(driver.window, path)
    assert driver.session.campaign.file.path == path
    drop_file(driver.window, path.with_suffix(".csv"))
    driver.press_keys("Enter")
    assert [team.name for team in driver.session.db.find_rows(Team)] == ["Red"]
    assert get_default_directory() == empty_home
