import json

import pytest

from rallymarshal.campaign.events.autoplay import play_event
from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal.exporters.extensions import EXPORT_LAYOUTS
from rallymarshal.exporters.service import get_export_types
from support import random_play
from support.exports import read_workbook_sheets, render_all_exports


def test_every_game_has_export_layout():
    assert EXPORT_LAYOUTS.keys() == set(ADAPTERS)


def test_game_export_types_follow_shared_types_of_same_class():
    assert list(get_export_types()) == [
        *("bulletin", "report", "yearbook", "season"),
        *("slips", "sheets", "team", "enemies", "cards", "fights"),
        *("standings", "results", "roster", "season-grid", "ledger", "campaign"),
    ]


@pytest.mark.usefixtures("qapp")
def test_game_without_layout_exports_each_stage_as_standings(campaign, monkeypatch):
    monkeypatch.setattr(EXPORT_LAYOUTS, "_loaders", {})
    event_id = random_play.start_sample_event(campaign, "neon-burn")
    campaign.execute_command(play_event, event_id=event_id)
    exports = render_all_exports(campaign, extensions=[".md", ".xlsx", ".json"])
    stage = json.loads(exports["campaign.json"])["events"][0]["stages"][0]
    assert (stage["title"], stage["conditions"]) == ("Segment 1", "")
    assert (
        {row["entrant"] for row in stage["results"]}
        == {row["entrant"] for row in stage["standings"]}
        != set()
    )
    header = read_workbook_sheets(exports["results.xlsx"])["Results"][0]
    assert header[:6] == ["No.", "Event", "Segment", "Pos", "Entrant", "Team"]
    assert b"## Segment 1" in exports["report.md"]
