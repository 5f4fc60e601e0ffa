"""The campaigns that the benchmarks run on, made by `simulate`."""

import shutil
import subprocess
import sys
from itertools import count

from benchmarks.table import measure_time

SIZES = {
    "usual": ("munich-stockholm", 6, 20),
    "long": ("munich-stockholm", 6, 200),
    "wide": ("dublin-athens", 50, 1),
    "twelve": ("dublin-athens", 6, 1),
}


def measure_command(*arguments):
    """Run the program with arguments, and return the elapsed seconds."""
    command_line = [sys.executable, "-m", "rallymarshal_ui", *map(str, arguments)]
    return measure_time(lambda: subprocess.run(command_line, check=True, stdout=subprocess.DEVNULL))


class BenchmarkEnvironment:
    def __init__(self, directory, temp_directory, seed):
        self.directory, self.temp_directory, self.seed = directory, temp_directory, seed
        self._numbers = count()
        directory.mkdir(parents=True, exist_ok=True)

    def get_campaign_path(self, size):
        path = self.directory / f"{size}-{self.seed}.rally"
        if not path.with_suffix(".seconds").exists():
            path.unlink(missing_ok=True)
            event, teams, events = SIZES[size]
            options = "--event", event, "--teams", teams, "--count", events, "--seed", self.seed
            path.with_suffix(".seconds").write_text(
                str(measure_command("simulate", path, *options))
            )
        return path

    def get_generation_time(self, size):
        return float(self.get_campaign_path(size).with_suffix(".seconds").read_text())

    def create_temp_path(self, suffix):
        return self.temp_directory / f"{next(self._numbers)}{suffix}"

    def copy_campaign(self, size):
        return shutil.copy(self.get_campaign_path(size), self.create_temp_path(".rally"))
