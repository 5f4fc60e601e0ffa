"""Smoke-test an installed or frozen rally-marshal executable, with an empty home directory.

Usage: xvfb-run -a python3 packaging/smoke.py EXECUTABLE. Key presses are sent with xdotool.
"""

import json
import os
import re
import runpy
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import chdir, closing, contextmanager
from pathlib import Path

TIMEOUT_SECONDS = 60
EXPECTED_TOTALS = [2400.0, 2700.0, 3000.0, 3600.0]  # 60 miles at 90, 80, 72 and 60 mph
HOME_DIRECTORY_MODULE = Path(__file__).resolve().parents[1] / "tests/support/home_directory.py"
OLDEST_FORMAT_FIXTURE = Path(__file__).resolve().parents[1] / "tests/fixtures/format-0001.rally"


def run_command(*command: str) -> str:
    return subprocess.check_output(command, text=True, timeout=TIMEOUT_SECONDS)


def assert_equal(description: str, actual: object, expected: object) -> None:
    if actual != expected:
        sys.exit(f"{description}: expected {expected!r}, got {actual!r}.")


def focus_window(title_pattern: str) -> None:
    window_ids = run_command(
        "xdotool", "search", "--sync", "--onlyvisible", "--name", title_pattern
    )
    run_command("xdotool", "windowfocus", "--sync", window_ids.split()[0])
    time.sleep(0.5)


def press_keys(*keys: str) -> None:
    run_command("xdotool", "key", "--delay", "150", *keys)


def type_lines(*lines: object) -> None:
    for line in lines:
        run_command("xdotool", "type", f"{line}\r")


@contextmanager
def open_window(*command: str) -> Iterator[int]:
    """Yield the pid of command. On exit, press Ctrl+Q and require status 0 and no traceback."""
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        yield process.pid
        press_keys("ctrl+q")
        _, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
    finally:
        process.kill()
    if process.returncode or "Traceback" in stderr:
        sys.exit(f"{command} exited with status {process.returncode}:\n{stderr}")


def read_totals(executable: str, campaign_path: str) -> list[float]:
    output = run_command(executable, "standings", campaign_path, "--format", "json")
    return [row["total"] for row in json.loads(output)["standings"]]


def read_format_version(campaign_path: str) -> str:
    with closing(sqlite3.connect(campaign_path)) as connection:
        return connection.execute("SELECT version_num FROM alembic_version").fetchone()[0]


def check_rally_in_window(executable: str) -> None:
    """Create Smoke.rally, and play a one-stage rally across a restart."""
    with open_window(executable):
        focus_window("^Rally Marshal$")
        press_keys("Return")
        focus_window("^New campaign$")
        type_lines("Smoke")
        focus_window("^Smoke")
        press_keys("ctrl+shift+t", "ctrl+shift+t", "ctrl+n")
        focus_window("^New Death Rally$")
        press_keys("Tab", "Tab")
        type_lines(1)
        focus_window("^Smoke")
        type_lines(6, 3, 1, "", 90, 80)
    with open_window(executable, "Smoke.rally"):
        focus_window("^Smoke")
        type_lines("", 72, 60, "", 2, 2, 2, 2)
        press_keys("ctrl+Return", "Return", "ctrl+Return")
        press_keys(*(f"ctrl+{page_number}" for page_number in range(1, 8)))
    assert_equal("Totals in Smoke.rally", read_totals(executable, "Smoke.rally"), EXPECTED_TOTALS)
    run_command(executable, "check", "Smoke.rally")


def check_workbook_import(executable: str) -> None:
    run_command(executable, "export", "Smoke.rally", "smoke.xlsx")
    run_command(executable, "import", "Copy.rally", "results", "smoke.xlsx")
    assert_equal("Imported totals", read_totals(executable, "Copy.rally"), EXPECTED_TOTALS)


def check_text_import(executable: str) -> None:
    """Import CSV files with a detected encoding, and with codecs from extension modules."""
    for encoding in ("utf-8", "cp932", "gb18030"):
        Path("times.csv").write_text("Stage,Car,Time\n1,東京,1:30.0\n", encoding=encoding)
        options = () if encoding == "utf-8" else ("--encoding", encoding)
        run_command(executable, "import", f"{encoding}.rally", "results", "times.csv", *options)
        assert_equal(
            f"Totals from {encoding}", read_totals(executable, f"{encoding}.rally"), [90.0]
        )


def check_games_and_exports(executable: str) -> None:
    for event_id in ("bombard-rac", "death-race", "deaths-chase", "neon-burn"):
        run_command(executable, "simulate", "All.rally", "--event", event_id, "--seed", "1")
    run_command(executable, "odds", "--hc", "3", "--skill", "2")
    for extension in ("html", "pdf", "xlsx"):
        run_command(executable, "export", "All.rally", f"all.{extension}")
    pdf = Path("all.pdf").read_bytes()
    assert_equal("PDF header and trailer", (pdf[:5], pdf.rstrip()[-5:]), (b"%PDF-", b"%%EOF"))
    assert_equal("PDF embeds the Inter font", bool(re.search(rb"/FontName /\S*Inter", pdf)), True)
    page_count = len(re.findall(rb"/Type /Page\b", pdf))
    assert_equal("PDF has a title page and a page for each event", page_count >= 5, True)


def check_duel(executable: str) -> None:
    stat_line = run_command(executable, "design", "--budget", "20000", "--seed", "1")
    Path("car.txt").write_text(stat_line, encoding="utf-8")
    output = run_command(
        executable, "duel", "car.txt", "car.txt", "--count", "5", "--format", "json"
    )
    assert_equal("Fights in the duel", json.loads(output)["count"], 5)


def find_busy_worker(parent_pid: int) -> str | None:
    """Return the pid of a worker that has used more CPU time than starting takes."""
    listing = run_command("ps", "-ww", "-eo", "ppid=,pid=,times=,args=")
    pattern = rf"^ *{parent_pid} +(\d+) +(\d+) .*--multiprocessing-fork"
    workers = re.findall(pattern, listing, re.MULTILINE)
    return next((pid for pid, cpu_seconds in workers if int(cpu_seconds) >= 1), None)


def check_worker_odds(executable: str) -> None:
    """The demo opens at a fight, whose odds start a worker. A failed task prints a traceback."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    # The worker inherits stderr, so open_window times out if it outlives the window.
    with open_window(executable, "--demo") as pid:
        focus_window(".+ Rally Marshal$")
        while not find_busy_worker(pid):
            assert_equal("A worker is computing the odds", time.monotonic() < deadline, True)
            time.sleep(0.5)


def check_migration(executable: str) -> None:
    shutil.copyfile(OLDEST_FORMAT_FIXTURE, "Old.rally")
    with open_window(executable, "Old.rally"):
        focus_window(".+ Rally Marshal$")
    expected_version = read_format_version("Smoke.rally")
    assert_equal("Format of Old.rally", read_format_version("Old.rally"), expected_version)
    run_command(executable, "check", "Old.rally")


def main() -> None:
    executable = str(Path(sys.argv[1]).absolute())
    for name in [name for name in os.environ if name.startswith(("XDG_", "PYTHON"))]:
        del os.environ[name]
    with tempfile.TemporaryDirectory() as home_directory, chdir(home_directory):
        get_home_variables = runpy.run_path(str(HOME_DIRECTORY_MODULE))["get_home_variables"]
        os.environ.update(get_home_variables(Path(home_directory)), QT_QPA_PLATFORM="xcb")
        check_rally_in_window(executable)
        check_workbook_import(executable)
        check_text_import(executable)
        check_games_and_exports(executable)
        check_duel(executable)
        check_worker_odds(executable)
        check_migration(executable)
    print(f"{executable}: smoke test passed.")


if __name__ == "__main__":
    main()
