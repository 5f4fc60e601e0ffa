import pytest

from rallymarshal.campaign import log
from rallymarshal.campaign.events import eligibility
from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.campaign.roster import teams
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import new_teams
from rallymarshal.storage.rows import Character


def dismiss_character(db, character_id):
    db.update_row(db.get_row(Character, character_id), dismissed=True)
    log.write_log_entry(db, "Dismiss")


@pytest.fixture
def crew(campaign):
    team = campaign.execute_command(teams.create_team, name="Reds")
    return [
        campaign.execute_command(new_teams.add_character, team_id=team.id, name=name, points={})
        for name in ("Ann", "Bo")
    ]


def test_character_entry_uses_character_name_and_team(campaign, crew):
    entries = [EventEntry("?", character_id=crew[1]), EventEntry("  Lone   Wolf ")]
    assert eligibility.validate_entries(campaign.db, entries) == [
        EventEntry("Bo", 1, None, 2),
        EventEntry("Lone Wolf"),
    ]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ([EventEntry("A")], "at least 2 racers"),
        ([EventEntry(name) for name in "ABCD"], "at most 3 racers"),
        ([EventEntry("Zed"), EventEntry("zed")], "zed is entered twice"),
        ([EventEntry("", character_id=1)] * 2, "Ann is entered twice"),
        ([EventEntry("A"), EventEntry(" ")], "needs a name"),
    ],
)
def test_invalid_entries_are_rejected(campaign, crew, entries, message):
    with pytest.raises(ValidationError, match=message):
        eligibility.validate_entries(campaign.db, entries, min_count=2, max_count=3)


def test_dead_and_dismissed_characters_are_ineligible(campaign, crew):
    campaign.execute_command(
        teams.adjust_account, account=ledger.get_dead_account(crew[0]), amount=1, reason="Shot"
    )
    assert [e.name for e in eligibility.build_team_entries(campaign.db, min_count=2)] == [
        "Bo",
        "Privateer 1",
    ]
    campaign.execute_command(dismiss_character, crew[1])
    assert eligibility.list_candidates(campaign.db) == {}
    for character, message in zip(crew, ("Ann is dead", "Bo has left Reds"), strict=True):
        with pytest.raises(ValidationError, match=message):
            eligibility.validate_entries(campaign.db, [EventEntry("", character_id=character)])
