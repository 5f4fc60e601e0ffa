"""Saves the manual's screenshots from the real window, at 1366x768."""

import os
import tempfile
from pathlib import Path

from support.home_directory import get_home_variables

IMAGE_DIRECTORY = Path(__file__).parents[2] / "docs" / "images"

with tempfile.TemporaryDirectory() as home:
    os.environ.update(get_home_variables(Path(home)))
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from screenshots.tour import capture_screenshots

    for name, image in capture_screenshots():
        image.save(str(IMAGE_DIRECTORY / f"{name}.png"))
        print(IMAGE_DIRECTORY / f"{name}.png")
