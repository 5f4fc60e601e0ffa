import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from rallymarshal.campaign.roster import teams
from rallymarshal.games.death_rally.commands import rallies
from rallymarshal_ui import launch
from support.exports import read_workbook_sheets
from support.files import build_subprocess_environment, dump_tables
from support.importing import TIMES_CSV
from support.rallies import RallyDriver


@pytest.fixture
def run_cli(capsys, monkeypatch):
    def run_cli(*arguments):
        monkeypatch.setattr(sys, "argv", ["rally-marshal", *map(str, arguments)])
        return launch.main(), *capsys.readouterr()

    return run_cli


@pytest.fixture
def campaign_path(campaign):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=70, B1=90, C1=60)
    rally.close_stage()
    campaign.execute_command(rallies.withdraw_entrant, entrant_id=rally.ids["C1"])
    campaign.execute_command(teams.edit_team, team_id=1, name="=1+1", colour="#123456")
    return campaign.file.path


def test_standings_output_in_each_format(run_cli, campaign_path):
    assert json.loads(run_cli("standings", campaign_path, "--format", "json")[1]) == {
        "event": "Custom rally",
        "standings": [
            {"position": 1, "entrant": "B1", "team": "B", "total": 2400.0},
            {"position": 2, "entrant": "A1", "team": "=1+1", "total": 3085.7},
            {"position": None, "entrant": "C1", "team": "C", "total": 3600.0},
        ],
    }
    assert run_cli("standings", campaign_path, "--format", "csv")[1].splitlines() == [
        "position,entrant,team,total",
        "1,B1,B,2400.0",
        "2,A1,'=1+1,3085.7",
        ",C1,C,3600.0",
    ]
    assert (
        run_cli("standings", campaign_path)[1].splitlines()[-1]
        == "  -  C1       C     1:00:00.0  withdrawn"
    )


def test_simulation_is_deterministic_for_seed(run_cli, tmp_path):
    def simulate_standings(name, seed):
        run_cli("simulate", tmp_path / name, "--event", "bombard-rac", "--teams", 2, "--seed", seed)
        return run_cli("standings", tmp_path / name)[1]

    assert (
        simulate_standings("a.rally", 5)
        == simulate_standings("b.rally", 5)
        != simulate_standings("c.rally", 6)
    )
    assert run_cli("check", tmp_path / "a.rally")[0] == 0


def test_simulate_rejects_real_campaign_and_unknown_event(
    run_cli, campaign, campaign_path, tmp_path
):
    before = dump_tables(campaign)
    campaign.close()
    status, _, error = run_cli("simulate", campaign_path, "--event", "bombard-rac")
    assert (status, "real campaign" in error, dump_tables(campaign)) == (1, True, before)
    status, _, error = run_cli("simulate", tmp_path / "new.rally", "--event", "le-mans")
    assert (status, "no event called “le-mans”" in error) == (1, True)
    assert not (tmp_path / "new.rally").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_launch_without_display_reports_error():
    environment = {
        k: v
        for k, v in build_subprocess_environment().items()
        if k not in launch._DISPLAY_VARIABLES
    }
    command = [sys.executable, "-m", "rallymarshal_ui"]
    process = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert (process.returncode, process.stderr.split(".")[0]) == (
        1,
        "There is no display for the window",
    )


@pytest.fixture
def open_stage_path(campaign):
    """B1 leads after stage 1. A1 leads on the estimates of stage 2, whose fight is unplayed."""
    rally = RallyDriver(campaign, "A1 B1")
    rally.play_until_fights(A1=80, B1=90)
    rally.close_stage()
    rally.play_until_fights(A1=90, B1=60)
    assert rally.list_fights() == [["B1", "A1"]]
    return campaign.file.path


@pytest.mark.parametrize(
    ("options", "label", "expected_rows"),
    [
        ([], "after stage 1", ["1,B1,B,2400.0", "2,A1,A,2700.0"]),
        (["--provisional"], "provisional, during stage 2", ["1,A1,A,5100.0", "2,B1,B,6000.0"]),
    ],
)
def test_standings_during_stage_are_labelled(
    run_cli, open_stage_path, options, label, expected_rows
):
    command = ("standings", open_stage_path, *options)
    output = json.loads(run_cli(*command, "--format", "json")[1])
    assert (output["as_of"], output["provisional"]) == (label, bool(options))
    assert [",".join(map(str, row.values())) for row in output["standings"]] == expected_rows
    header, *rows = csv.reader(run_cli(*command, "--format", "csv")[1].splitlines())
    assert header == ["position", "entrant", "team", "total", "as_of"]
    assert rows == [[*row.split(","), label] for row in expected_rows]
    assert run_cli(*command)[1].splitlines()[0] == f"Custom rally ({label})"


def test_standings_during_first_stage_rank_nobody(run_cli, campaign):
    RallyDriver(campaign, "A1 B1").play_until_fights(A1=80, B1=90)
    assert run_cli("standings", campaign.file.path, "--format", "csv")[1].splitlines()[1:] == [
        ",A1,A,,before stage 1",
        ",B1,B,,before stage 1",
    ]


def test_exports_during_stage_use_last_closed_stage(run_cli, open_stage_path, tmp_path):
    def export_bytes(name):
        assert run_cli("export", open_stage_path, tmp_path / name)[0] == 0
        return (tmp_path / name).read_bytes()

    sheets = read_workbook_sheets(export_bytes("all.xlsx"))
    for title, entrant_index in (("Standings", 1), ("All standings", 4)):
        assert [(row[entrant_index], row[-1]) for row in sheets[title]] == [
            ("Entrant", "As of"),
            ("B1", "after stage 1"),
            ("A1", "after stage 1"),
        ]
    (event,) = json.loads(export_bytes("all.json"))["events"]
    assert event["standings_as_of"] == "after stage 1"
    assert [row["total"] for row in event["standings"]] == [2400.0, 2700.0]
    assert b"Standings after stage 1" in export_bytes("all.md")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems require Unicode file names")
def test_commands_accept_latin1_file_names(run_cli, tmp_path):
    (directory := tmp_path / os.fsdecode(b"\xe9t\xe9")).mkdir()
    path = directory / os.fsdecode(b"caf\xe9.rally")
    path.with_suffix(".csv").write_text(TIMES_CSV)
    simulated_path = directory / os.fsdecode(b"se\xf1or.rally")
    for command in (
        ("import", path, "results", path.with_suffix(".csv"), "--dry-run", "--format", "json"),
        ("import", path, "results", path.with_suffix(".csv")),
        (
            "import",
            directory / "new.rally",
            "results",
            path.with_suffix(".csv"),
            "--name",
            path.stem,
        ),
        ("simulate", simulated_path, "--event", "bombard-rac", "--teams", 2),
        ("check", path),
        ("export", path, path.with_suffix(".xlsx")),
        ("export", path, path.with_suffix(".json"), "--referee"),
    ):
        assert run_cli(*command)[::2] == (0, ""), command
    assert run_cli("standings", path)[1].splitlines()[0] == "caf\ufffd"
    status, _, error = run_cli("check", path.with_suffix(".missing"))
    assert (status, "caf" in error) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "expected_call"),
    [
        ([], (None, False)),
        (["--demo"], (None, True)),
        (["league.rally"], (Path("league.rally"), False)),
        (["window"], (Path("window"), False)),
    ],
)
def test_window_is_default_command(run_cli, monkeypatch, arguments, expected_call):
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    monkeypatch.setattr(launch, "run_application", lambda file, demo: (file, demo))
    assert run_cli(*arguments)[0] == expected_call


def test_unknown_option_prints_usage_of_its_command(run_cli, capsys):
    with pytest.raises(SystemExit, match="2"):
        run_cli("check", "league.rally", "--fast")
    assert capsys.readouterr().err.splitlines() == [
        "usage: rally-marshal check [-h] file",
        "rally-marshal check: error: unrecognized arguments: --fast",
    ]


def test_only_selected_command_is_imported():
    script = (
        "import sys; from rallymarshal_ui import launch; launch.main(); "
        "prefixes = 'rallymarshal.cli.', 'PySide6', 'sqlalchemy'; "
        "print([name for name in sys.modules if name.startswith(prefixes)])"
    )
    command = [sys.executable, "-c", script, "odds", "--hc", "3", "--skill", "2", "--speed", "60"]
    output = subprocess.check_output(command, text=True, env=build_subprocess_environment())
    assert output.splitlines()[-1] == "['rallymarshal.cli.odds']"
