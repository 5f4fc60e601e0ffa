"""Runs the application with injected exceptions, adds a team, prints its state and quits."""

import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from rallymarshal_ui.shell import application, main_window
from rallymarshal_ui.widgets import table_view
from support.faults import add_team, list_team_names


class FaultyWindow(main_window.MainWindow):
    def __init__(self):
        super().__init__()
        QTimer.singleShot(0, self.inject_faults)

    def inject_faults(self):
        class LateImportedWidget(QWidget):
            __module__ = "rallymarshal_ui.late"

            def sizeHint(self):
                raise RuntimeError("size")

        def raise_slot_error():
            raise RuntimeError("slot")

        self.centralWidget().layout().addWidget(LateImportedWidget())
        self.session.changed.connect(raise_slot_error)
        add_team(self.session.campaign, "D")
        self.grab()
        QTimer.singleShot(50, self.report_and_close)

    def report_and_close(self):
        visibility = "shown" if self.fault_monitor.warning_banner.isVisible() else "hidden"
        print(f"{len(list_team_names(self.session.campaign))} teams, notice {visibility}")
        self.close()


def raise_paint_error(*_):
    raise RuntimeError("cell")


if __name__ == "__main__":
    table_view.CellDelegate.paint, main_window.MainWindow = raise_paint_error, FaultyWindow
    sys.exit(application.run_application(Path(sys.argv[1]), demo=False))
