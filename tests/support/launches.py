"""Runs the real application in a subprocess, on an offscreen display of a given size."""

import json
import os
import subprocess
import sys
import textwrap

_PRELUDE = """
import os, signal
from pathlib import Path
from PySide6.QtCore import Qt, QTimer
from rallymarshal_ui.shell.application import start_application
from support.window_driver import WindowDriver, process_paint_events
application, window = start_application(Path("test.rally"), demo=False)
driver = WindowDriver(window)
process_paint_events()
"""


def run_application(directory, script, width=1366, height=768):
    """Open `test.rally` in `directory`, execute `script` and return the completed process."""
    screen = {"name": "Laptop", "x": 0, "y": 0, "width": width, "height": height}
    (directory / "screens.json").write_text(json.dumps({"screens": [screen]}))
    environment = os.environ | {
        "QT_QPA_PLATFORM": "offscreen:configfile=screens.json",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command = [sys.executable, "-u", "-c", _PRELUDE + textwrap.dedent(script)]
    return subprocess.run(
        command, cwd=directory, env=environment, capture_output=True, text=True, timeout=120
    )
