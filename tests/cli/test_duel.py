"""`duel`, and `simulate --fights automatic`."""

import json

import pytest

from rallymarshal import cli
from rallymarshal.campaign.service import Campaign
from rallymarshal.storage.rows import Event


@pytest.fixture
def car_path(tmp_path, capsys):
    cli.main(["design", "--budget", "15000", "--seed", "1"])
    path = tmp_path / "car.txt"
    path.write_text(capsys.readouterr().out, encoding="utf-8")
    return str(path)


def test_json_is_reproducible_and_unaffected_by_log(car_path, capsys):
    arguments = ["duel", car_path, car_path, "--count", "5", "--seed", "3", "--format", "json"]
    assert cli.main(arguments) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["count"] == 5
    assert report["mean_turns"] >= 1
    for side in ("front", "back"):
        assert sum(report[side][key] for key in ("drove_on", "yielded", "wrecked")) == 5
    cli.main([*arguments, "--log"])
    output = capsys.readouterr()
    assert json.loads(output.out) == report
    assert "Fight 5, turn 1\n" in output.err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--count", "0"], "--count must be from 1 to 100,000, not 0.\n"),
        (["--speeds", "60", "nan"], "--speeds must be from 0 to 500 mph, not nan.\n"),
    ],
)
def test_invalid_option_is_named(car_path, capsys, options, message):
    assert cli.main(["duel", car_path, car_path, *options]) == 1
    assert capsys.readouterr().err == message


def test_file_without_stat_line_is_named(car_path, tmp_path, capsys):
    path = tmp_path / "notes.txt"
    path.write_text("Buy milk.", encoding="utf-8")
    assert cli.main(["duel", car_path, str(path)]) == 1
    assert capsys.readouterr().err.startswith("notes.txt contains no stat line.")


@pytest.mark.parametrize(("fights", "has_fight_events"), [("dice", False), ("automatic", True)])
def test_simulate_tracks_fights_only_if_automatic(tmp_path, fights, has_fight_events):
    path = tmp_path / "simulated.rally"
    options = ["--event", "bombard-rac", "--teams", "2", "--seed", "1", "--fights", fights]
    assert cli.main(["simulate", str(path), *options]) == 0
    assert cli.main(["check", str(path)]) == 0
    with Campaign.open_snapshot(path) as campaign:
        assert (campaign.db.count_rows(Event) > 1) is has_fight_events
