import csv
import io
import json
import re
import zipfile
from datetime import timedelta
from xml.etree import ElementTree

import pytest

from rallymarshal import cli
from rallymarshal.campaign.events.autoplay import play_event
from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.service import Campaign
from rallymarshal.car_wars.vehicles import Armor, Design
from rallymarshal.exporters.service import EXTENSIONS
from rallymarshal.games.death_rally.commands import new_teams, rallies
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.accounts import get_damage_account
from rallymarshal.storage import output_files
from rallymarshal.storage.rows import Team
from rallymarshal_ui.dialogs.import_export.printing import render_pdf
from support import random_play
from support.exports import read_workbook_sheets, render_all_exports, render_export, update_vehicle
from support.rallies import RallyDriver

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.fixture
def rally(campaign):
    """Two stages of 60 miles are closed, and B1 has had a time credit."""
    rally = RallyDriver(campaign)
    for _ in range(2):
        rally.play_until_fights(A1=60, B1=80, C1=100)
        rally.close_stage()
    campaign.execute_command(
        rallies.adjust_time, entrant_id=rally.ids["B1"], tenths=-125, reason="Held up"
    )
    return rally


def run_cli(*arguments):
    return cli.main([*map(str, arguments)], render_pdf)


def parse_csv(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"))))


def test_standings_are_numbers_in_csv_and_durations_in_xlsx(campaign, rally):
    assert parse_csv(render_export(campaign, "standings", ".csv")) == [
        ["Pos", "Entrant", "Team", "Time (seconds)", "Gap (seconds)", "Status"],
        ["1", "C1", "C", "4320.0", "", ""],
        ["2", "B1", "B", "5387.5", "1067.5", ""],
        ["3", "A1", "A", "7200.0", "2880.0", ""],
    ]
    second_row = read_workbook_sheets(render_export(campaign, "standings", ".xlsx"))["Standings"][2]
    assert second_row[:5] == [2, "B1", "B", timedelta(seconds=5387.5), timedelta(seconds=1067.5)]


def test_bulletin_defaults_to_latest_closed_stage(campaign, rally):
    rally.announce_conditions()
    latest = render_export(campaign, "bulletin", ".md").decode()
    assert "# Stage 2\n" in latest
    assert "60 miles, good road, good weather" in latest
    assert re.search(r"\| +3 \| A1 +\| A +\| 2:00:00.0 \| \+48:00.0 \|", latest)
    assert "| +24:00.0 |" in render_export(campaign, "bulletin", ".md", stage=1).decode()


def test_slips_cover_next_stage_and_cards_cover_planned_fights(campaign, rally):
    slips = render_export(campaign, "slips", ".md").decode()
    assert "**B1** · B · Stage 3 · HC 3 · last stage 80 · Speed, in mph:" in slips
    rally.announce_conditions()
    assert re.search(r"\| +60 \| 1:00:00.0 \|", render_export(campaign, "slips", ".md").decode())
    rally.reveal_speeds(A1=100, B1=60, C1=40)
    rally.roll_hazards()
    cards = render_export(campaign, "cards", ".md").decode()
    assert "# Fight 1" in cards
    assert "B1 catches C1 at mile 35.6." in cards


def test_vehicle_sheet_shows_damage_in_referee_edition(campaign):
    car = RallyDriver(campaign).get_vehicle("A1")
    campaign.execute_command(update_vehicle, car, design=Design(armor={"front": Armor(7)}))
    campaign.execute_command(
        teams.adjust_account,
        account=get_damage_account(car.id, "front armor"),
        amount=2,
        reason="Hit",
    )
    assert "■■□□□ □□" in render_export(campaign, "sheets", ".md", referee=True).decode()
    assert "□" not in render_export(campaign, "sheets", ".md").decode()


@pytest.mark.parametrize(
    ("kind", "extension"), [("results", ".csv"), ("results", ".xlsx"), ("campaign", ".xlsx")]
)
def test_results_round_trip_to_same_standings(campaign, rally, tmp_path, kind, extension):
    (output_path := tmp_path / f"out{extension}").write_bytes(
        render_export(campaign, kind, extension)
    )
    assert run_cli("import", tmp_path / "new.rally", "results", output_path) == 0
    with Campaign.open_snapshot(tmp_path / "new.rally") as imported:
        assert render_export(imported, "standings", ".csv") == render_export(
            campaign, "standings", ".csv"
        )


@pytest.mark.parametrize("referee", [False, True])
@pytest.mark.parametrize(("kind", "extension"), [("roster", ".csv"), ("campaign", ".xlsx")])
def test_roster_round_trips_to_same_values(campaign, rally, tmp_path, kind, extension, referee):
    cars = [new_teams.QuickCar("-Ace", 2)]
    campaign.execute_command(new_teams.add_quick_team, name="=1+1", cash=1234, cars=cars)
    (output_path := tmp_path / f"out{extension}").write_bytes(
        render_export(campaign, kind, extension, referee=referee)
    )
    assert run_cli("import", tmp_path / "new.rally", "roster", output_path) == 0
    with Campaign.open_snapshot(tmp_path / "new.rally") as imported:
        reexported = render_export(imported, "roster", ".csv", referee=referee)
    assert reexported == render_export(campaign, "roster", ".csv", referee=referee)
    assert (b",1234," in reexported) == referee


def test_names_are_escaped_in_every_format(campaign, rally):
    names = ["=1+1", "<script>alert(1)</script> [x](y)|*", "<r>&</r>"]
    for team, name in zip(campaign.db.find_rows(Team), names, strict=True):
        campaign.execute_command(teams.edit_team, team_id=team.id, name=name, colour=team.colour)
    car = rally.get_vehicle("C1")
    campaign.execute_command(update_vehicle, car, name="<script>\x01שלום🏁" + "W" * 180)
    exports = render_all_exports(campaign, referee=True)
    for name, content in exports.items():
        if name.endswith((".html", ".md")):
            assert b"<script" not in content
        if name.endswith(".xlsx"):
            archive = zipfile.ZipFile(io.BytesIO(content))
            assert not any(b"<f>" in archive.read(member) for member in archive.namelist())
    page = exports["report.html"].decode()
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in page
    assert "שלום\N{LEFT-TO-RIGHT MARK}" in page
    assert not re.search(r"src=|href=\"[^#]|url\(|@import|http:|https:", page)
    assert all(ElementTree.fromstring(svg).tag for svg in re.findall("<svg.*?</svg>", page))
    assert r"&lt;/script&gt; \[x\]\(y)\|\*" in exports["report.md"].decode()
    assert [row[2] for row in parse_csv(exports["standings.csv"])[:0:-1]] == ["'=1+1", *names[1:]]
    assert [
        row[2] for row in read_workbook_sheets(exports["standings.xlsx"])["Standings"][:0:-1]
    ] == names
    assert [team["name"] for team in json.loads(exports["campaign.json"])["teams"]] == names


def test_json_has_standings_and_referee_edition_includes_records(campaign, rally):
    public_json = json.loads(render_export(campaign, "campaign", ".json"))
    (event,) = public_json["events"]
    assert event["standings"][1] == {
        "position": 2,
        "entrant": "B1",
        "team": "B",
        "total": 5387.5,
        "gap": 1067.5,
        "status": "",
    }
    assert event["stages"][0]["results"][0]["time"] == 2160
    assert "records" not in public_json

    referee_json = render_export(campaign, "campaign", ".json", referee=True)
    records = json.loads(referee_json)["records"]
    assert records["stage"][0]["result"]["speeds"] == {"1": 60, "2": 80, "3": 100}
    assert answer_keys.get_speed_key(1) in {answer["key"] for answer in records["answer"]}
    assert campaign.info.uid.encode() not in referee_json


@pytest.mark.parametrize("game", ADAPTERS)
def test_every_game_exports_before_and_after_event(campaign, game):
    event_id = random_play.start_sample_event(campaign, game)
    assert render_all_exports(campaign, extensions=[".html", ".json"])["report.html"].startswith(
        b"<!DOC"
    )
    campaign.execute_command(play_event, event_id=event_id)
    exports = render_all_exports(
        campaign, extensions=[".pdf", ".md", ".xlsx", ".json"], referee=True
    )
    (event,) = json.loads(exports["campaign.json"])["events"]
    assert all(stage["results"] for stage in event["stages"])
    assert event["standings"][0]["entrant"] in exports["bulletin.md"].decode()
    assert exports["report.pdf"].startswith(b"%PDF")
    assert len(read_workbook_sheets(exports["results.xlsx"])["Results"]) > 1
    assert (b"are for a Death Rally" in exports["cards.md"]) == (game != "death-rally")


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_export_command_selects_format_by_extension_on_empty_campaign(
    campaign, tmp_path, extension
):
    output_path = tmp_path / f"out{extension.upper()}"
    assert run_cli("export", campaign.file.path, output_path) == 0
    prefixes = {".html": b"<!DOC", ".pdf": b"%PDF", ".md": b"*", ".xlsx": b"PK", ".json": b"{"}
    assert output_path.read_bytes().startswith(prefixes.get(extension, "\ufeffTeam,".encode()))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["out.doc"], "must end in .html, .pdf"),
        (["nowhere/out.md"], "there is no folder"),
        (["link.json"], "the campaign's own file"),
        (["other.json"], "contains a campaign"),
        (["directory.md"], "isn't a file"),
        (["old.md", "--what", "roster"], "must end in .xlsx or .csv"),
        (["old.md", "--what", "report", "--event", "2"], "no event 2"),
        (["old.md", "--what", "bulletin", "--stage", "9"], "has no stage 9"),
        (["old.md", "--stage", "1"], "only to --what bulletin"),
    ],
)
def test_rejected_export_reports_cause_and_changes_no_file(
    campaign, tmp_path, capsys, arguments, cause
):
    RallyDriver(campaign)
    (tmp_path / "link.json").symlink_to(campaign.file.path)
    Campaign.create_file(tmp_path / "other.json").close()
    (tmp_path / "directory.md").mkdir()
    (tmp_path / "old.md").write_text("kept")
    before = {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    assert run_cli("export", campaign.file.path, tmp_path / arguments[0], *arguments[1:]) == 1
    assert cause in capsys.readouterr().err
    assert {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()} == before


def test_full_disk_preserves_existing_file_and_leaves_no_temporary_file(
    campaign, tmp_path, monkeypatch, capsys
):
    def raise_disk_full(_):
        raise OSError(28, "No space left on device")

    (directory := tmp_path / "out").mkdir()
    (output_path := directory / "old.md").write_text("kept")
    with monkeypatch.context() as patch:
        patch.setattr(output_files.os, "fsync", raise_disk_full)
        assert run_cli("export", campaign.file.path, output_path) == 1
    assert "No space left" in capsys.readouterr().err
    assert [path.read_text() for path in directory.iterdir()] == ["kept"]
