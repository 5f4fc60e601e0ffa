"""The first usable window loads only the modules that it needs."""

import subprocess
import sys

import pytest

from support.files import build_subprocess_environment
from support.rallies import RallyDriver

FORBIDDEN_PREFIXES = (
    "alembic",
    "icepool",
    "jinja2",
    "numpy",
    "openpyxl",
    "pyqtgraph",
    "wakepy",
    "rallymarshal.car_wars.combat.engine",
    "rallymarshal.car_wars.design.generator",
    "rallymarshal.car_wars.design.stat_line",
    "rallymarshal.exporters.service",
    "rallymarshal.games.death_race.rules",
    "rallymarshal.games.death_rally.commands.pit_jobs",
    "rallymarshal.games.death_rally.importers",
    "rallymarshal.games.deaths_chase.rules",
    "rallymarshal.games.neon_burn.rules",
    "rallymarshal.importers.sources",
    "rallymarshal_ui.charts",
    "rallymarshal_ui.dialogs",
    "rallymarshal_ui.games.death_rally.combat",
    "rallymarshal_ui.games.death_rally.designer",
)

SCRIPT = """
import sys
from pathlib import Path
from rallymarshal_ui.shell.application import start_application
from rallymarshal_ui.shell.preload import Preloader

application, window = start_application(Path(sys.argv[1]), demo=False)
race_window = window.race_page.race_window
window.show_dock(race_window.docks[sys.argv[2]])
application.processEvents()
assert race_window.race_screen.table.isVisible()
first_modules = list(sys.modules)
while not race_window.docks[sys.argv[2]].panel:
    application.processEvents()
window.findChild(Preloader).stop()
assert race_window.docks[sys.argv[2]].panel.isVisible()
assert race_window.docks["log"].panel.table.cell_model.rows
print(*(first_modules if sys.argv[2] == "charts" else sys.modules))
window.close()
"""


@pytest.mark.parametrize("dock_id", ["standings", "charts"])
def test_first_usable_window_imports_no_forbidden_module(campaign, dock_id):
    """A raised Charts dock is created after the first paint."""
    RallyDriver(campaign, stage_count=2)
    campaign.close()
    campaign.backups.wait_until_idle()
    output = subprocess.check_output(
        [sys.executable, "-c", SCRIPT, campaign.file.path, dock_id],
        text=True,
        timeout=60,
        env=build_subprocess_environment() | {"QT_QPA_PLATFORM": "offscreen"},
    )
    assert [name for name in output.split() if name.startswith(FORBIDDEN_PREFIXES)] == []
