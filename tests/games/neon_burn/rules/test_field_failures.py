import msgspec
import pytest

from rallymarshal.campaign import log
from rallymarshal.campaign.events.autoplay import play_event
from rallymarshal.campaign.stages.state import get_standings
from rallymarshal.core.dice import create_rng
from rallymarshal.games.death_rally.commands import new_teams
from rallymarshal.games.neon_burn.commands import races
from rallymarshal.games.neon_burn.commands.adapter import ADAPTER
from rallymarshal.games.neon_burn.rules.setup import Kit
from rallymarshal.storage.encoding import pack_value
from rallymarshal.storage.rows import Entrant, Event
from support.burns import BurnDriver, set_house_rule


def roll_field_pool(burn, faces):
    """Roll only Basic Successes for the racers, and return the Field's Position."""
    burn.enter_answers("2222", "2222", "2222", faces)
    return burn["The Field"].position


@pytest.mark.parametrize(
    ("faces", "expected"),
    [("2222222", 0), ("1222222", -1), ("1122222", -1), ("1112222", -2), ("1111111", -4)],
)
def test_field_loses_1_position_for_every_2_failures(campaign, faces, expected):
    assert roll_field_pool(BurnDriver(campaign, field=Kit()), faces) == expected


def test_field_wins_5_to_35_of_100_races_against_four_racers(campaign):
    for _ in range(4):
        campaign.execute_command(new_teams.add_sample_team)
    winners = []
    for index in range(100):
        rng = create_rng("field", index)
        event_id = campaign.execute_command(ADAPTER.start_auto_event, "neon-burn", rng)
        campaign.execute_command(play_event, event_id=event_id)
        winner = get_standings(campaign.db, event_id, published=True)[0].entrant
        winners.append(campaign.db.get_row(Entrant, winner).name)
    assert 5 <= winners.count("The Field") <= 35


def test_switch_exempts_field(campaign):
    set_house_rule(campaign, "switches.field_pays", False)
    assert roll_field_pool(BurnDriver(campaign, field=Kit()), "1111111") == 0


def test_race_stored_without_switch_keeps_old_rule_in_later_segments(campaign):
    burn = BurnDriver(campaign, field=Kit())

    def remove_switch(db):
        event = db.get_row(Event, burn.event_id)
        terms = msgspec.structs.asdict(races.load_race_terms(event))
        del terms["field_pays"]
        db.update_row(event, terms=pack_value(terms))
        log.write_log_entry(db, "Downgrade")

    campaign.execute_command(remove_switch)
    roll_field_pool(burn, "2222222")
    assert roll_field_pool(burn.finish_segment(), "1111111") == 0
