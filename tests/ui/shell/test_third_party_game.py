"""A game that is defined outside `app/` and `ui/` works through its two plugins alone."""

import json
import os
import subprocess
import sys


def test_registered_game_is_played_projected_and_exported(tmp_path):
    # A subprocess keeps the registration out of the other tests.
    process = subprocess.run(
        [sys.executable, "-m", "support.snail_race.scenario"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert process.returncode == 0, process.stderr
    assert "Traceback" not in process.stderr, process.stderr
    observations = json.loads((tmp_path / "observations.json").read_text())
    assert {"Gary", "1st", "Inches 11", "Brian", "2nd", "Inches 8"} <= {*observations.pop("podium")}
    assert observations == {
        "screen": "Heat 1: Gary +4, Brian +6",
        "scene": ["Garden Cup", "Heat 1: Gary +4, Brian +6"],
        "state": "SETTLED",
        "positions": {"Gary": 1, "Brian": 2},
        "audit": [],
    }
    (event,) = json.loads((tmp_path / "export.json").read_text())["events"]
    assert event["game"] == "snail-race"
    assert [stage["results"] for stage in event["stages"]] == [
        [{"snail": "Gary", "advance": 4}, {"snail": "Brian", "advance": 6}],
        [{"snail": "Gary", "advance": 7}, {"snail": "Brian", "advance": 2}],
    ]
    assert "Heat 2" in (tmp_path / "report.html").read_text(encoding="utf-8")
