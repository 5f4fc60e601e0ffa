"""Key press counts for one stage."""

from PySide6.QtWidgets import QApplication

from benchmarks.table import Measurement
from rallymarshal.campaign.service import Campaign
from rallymarshal_ui.shell.main_window import MainWindow
from support import key_counts
from support.window_driver import WindowDriver


def run_benchmarks(environment):
    _application = QApplication.instance() or QApplication([])
    window = MainWindow()
    window.showNormal()

    def count_keys(scenario):
        return scenario(
            WindowDriver(window),
            Campaign.create_file(environment.create_temp_path(".rally"), seed="test"),
        )

    auto_roll_key_count = max(count_keys(key_counts.count_keys_with_auto_rolls))
    yield Measurement(
        "Keys for a stage of 8 cars, the product's dice",
        auto_roll_key_count,
        45,
        1,
        "limit",
        "keys",
    )
    manual_roll_key_count = count_keys(key_counts.count_keys_with_typed_rolls)
    yield Measurement(
        "The same, every die typed, with a wreck", manual_roll_key_count, 90, 1, "limit", "keys"
    )
    window.close()
