"""Campaigns stored by past releases give the values that those releases gave."""

import pytest

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.cli import main
from rallymarshal.storage.rows import Event, EventState
from support import released_campaigns as released

# By fixture and event index. These rallies are resumed, and their unplayed stages now count a
# fire's wounds (format-0001) and a destroyed tire's HC loss (random-132).
CORRECTED_FINAL_STANDINGS = {
    "format-0001": {
        4: [
            [20, 1, 341370],
            [17, 2, 379745],
            [19, 3, 409228],
            [18, 4, 424137],
            [21, 5, 426046],
            [22, 6, 516672],
        ]
    },
    "random-132": {5: [[18, 1, 36000], [20, 1, 36000], [19, 3, 38400]]},
}


def find_differences(actual, expected, path="$"):
    """Yield a message for each difference. A later release may add fields, but not ids or items."""
    if isinstance(actual, dict) and isinstance(expected, dict):
        for key in sorted(expected.keys() | filter(str.isdecimal, actual)):
            if key in actual and key in expected:
                yield from find_differences(actual[key], expected[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is {'unexpected' if key in actual else 'missing'}"
    elif isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
        for index, items in enumerate(zip(actual, expected, strict=True)):
            yield from find_differences(*items, f"{path}[{index}]")
    elif actual != expected:
        yield f"{path} is {actual!r:.200}, expected {expected!r:.200}"


def assert_preserved(actual, expected):
    assert list(find_differences(actual, expected)) == []


@pytest.fixture(params=released.find_campaign_fixtures())
def fixture_name(request):
    return request.param


@pytest.fixture
def campaign_path(fixture_name, tmp_path):
    return released.extract_campaign(fixture_name, tmp_path)


@pytest.fixture
def expected(fixture_name):
    return released.read_expectations(fixture_name)


def apply_changelog(export):
    """Return a released export with the changes that CHANGELOG.md announces."""
    for event in export["events"]:
        closed_stages = [stage for stage in event["stages"] if stage["closed"]]
        if event["game"] == "death-rally" and 0 < len(closed_stages) < len(event["stages"]):
            event["standings"] = closed_stages[-1]["standings"]
        if event["game"] == "death-race":
            for row in (row for part in (event, *event["stages"]) for row in part["standings"]):
                if row["status"].endswith(" home"):
                    row["status"] = f"Finished {row['status'].removesuffix(' home')}"
    return export


def test_released_campaign_keeps_its_data_and_export(campaign_path, expected):
    for stage in (stage for event in expected["decoded"] for stage in event["stages"]):
        stage["rules"].pop("models", None)  # A retired table, which loading skips.
    with released.open_campaign(campaign_path) as campaign:
        assert_preserved(released.dump_rows(campaign.db), expected["rows"])
        assert_preserved(released.dump_decoded_events(campaign.db), expected["decoded"])
        export = released.export_referee_json(campaign.db)
        assert_preserved(export, apply_changelog(expected["export"]))
    assert main(["check", str(campaign_path)]) == 0


def test_released_campaign_replays_every_stage_and_resumes(fixture_name, campaign_path, expected):
    for index, standings in CORRECTED_FINAL_STANDINGS.get(fixture_name, {}).items():
        expected["final_standings"][index] = standings
    with released.open_campaign(campaign_path) as campaign:
        assert_preserved(released.replay_stages(campaign), expected["replays"])
        assert released.finish_events(campaign) == expected["final_standings"]
        assert {event.state for event in campaign.db.find_rows(Event)} == {EventState.SETTLED}
        assert audit_campaign(campaign.db) == []


def test_released_campaign_keeps_its_undo_history(campaign_path, expected):
    with released.open_campaign(campaign_path) as campaign:
        assert_preserved(released.undo_steps(campaign), expected["undone"])
        for _ in expected["undone"]["labels"]:
            campaign.redo_step()
        assert_preserved(released.dump_rows(campaign.db), expected["rows"])
        assert audit_campaign(campaign.db) == []


def test_current_format_passes_audit_and_resumes(tmp_path):
    released.create_campaign(path := tmp_path / "current.rally")
    released.record_expectations(path)
    with released.open_campaign(path) as campaign:
        assert [event.state for event in campaign.db.find_rows(Event)] == [EventState.SETTLED] * 5
        assert audit_campaign(campaign.db) == []


def test_comparison_allows_only_added_fields():
    actual = {"renamed": 0, "cars": {"1": 5, "2": 6}, "lines": [1, 2]}
    expected = {"original": 3, "cars": {"1": 4}, "lines": [1]}
    assert list(find_differences(actual, expected)) == [
        "$.cars.1 is 5, expected 4",
        "$.cars.2 is unexpected",
        "$.lines is [1, 2], expected [1]",
        "$.original is missing",
    ]
