"""Neon Burn in a campaign: kits, tracks, corrections, secrets and whole races."""

import msgspec
import pytest

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.corrections import adjustments
from rallymarshal.campaign.corrections.commands import (
    Correction,
    apply_correction,
    evaluate_correction,
)
from rallymarshal.campaign.events import eligibility
from rallymarshal.campaign.events.autoplay import play_event
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import new_teams
from rallymarshal.games.neon_burn.commands import kits, races, tracks
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.setup import (
    Kit,
    MoveDie,
    RaceType,
    TrafficOptions,
    get_resource_account,
)
from rallymarshal.games.neon_burn.rules.tables import Rules, Segment, SpecialRule, Track, Trick
from rallymarshal.storage.rows import Event, EventState, LogEntry
from support import random_play
from support.burns import RULES, BurnDriver, set_house_rule


def test_stats_text_is_parsed():
    assert kits.parse_stats(" Top  speed 3, fuel 9,") == {"Top speed": 3, "Fuel": 9}


@pytest.mark.parametrize(
    ("parse", "message"),
    [
        (lambda: kits.parse_stats("Speed"), "a name and a number"),
        (lambda: kits.parse_stats("Lift 1, lift 2"), "Lift is listed twice"),
        (lambda: kits.parse_stats("Lift -1"), "out of range"),
        (lambda: kits.parse_stats("a 1," * 10), "at most 9"),
        (lambda: kits.validate_items([Trick("Nitro", "reroll", 1)] * 2), "Nitro is listed twice"),
    ],
)
def test_invalid_kit_text_is_rejected(parse, message):
    with pytest.raises(ValidationError, match=message):
        parse()


def test_last_kit_is_stored_per_character(campaign):
    campaign.execute_command(new_teams.add_sample_team)
    (entry,) = eligibility.build_team_entries(campaign.db)
    assert races.find_last_kit(campaign.db, entry.character_id) == Kit()
    kit = Kit(5, {"Lift": 2})
    campaign.execute_command(
        races.start_race, track=RULES.tracks["spire-descent"], starters=[(entry, kit)]
    )
    assert races.find_last_kit(campaign.db, entry.character_id) == kit


def test_track_is_saved_and_removed_as_house_rule(campaign):
    track = Track("St. Elmo's 🔥", (Segment(1, 2),), 6)
    assert campaign.execute_command(tracks.save_track, track=track) == "st-elmo-s"
    rules = get_active_rules(campaign.db, Rules)
    assert (rules.changed, rules.tracks["st-elmo-s"]) == (("tracks.st-elmo-s",), track)
    with pytest.raises(ValidationError, match="already a track called"):
        campaign.execute_command(tracks.save_track, track=track)
    assert (
        campaign.execute_command(tracks.save_track, track=Track("St Elmo s", track.segments))
        == "st-elmo-s-2"
    )
    campaign.execute_command(tracks.remove_track, track_id="st-elmo-s")
    assert "st-elmo-s" not in get_active_rules(campaign.db, Rules).tracks
    with pytest.raises(ValidationError, match="saved in this campaign"):
        campaign.execute_command(tracks.remove_track, track_id="harbour-lights")


@pytest.mark.parametrize("segments", [(), (Segment(6, 3),), (Segment(2, 0),)])
def test_invalid_track_is_rejected(campaign, segments):
    with pytest.raises(ValidationError, match="The track is invalid"):
        campaign.execute_command(tracks.save_track, track=Track("Bad", segments))


def test_public_view_excludes_special_text_and_upcoming_segments(campaign):
    current_segment, next_segment = (
        Segment(2, 3, "Ramp", SpecialRule("Hidden oil")),
        Segment(5, 1, "Hidden bend"),
    )
    burn = BurnDriver(
        campaign, current_segment, next_segment, environment=SpecialRule("Hidden storm")
    )
    assert "Hidden" not in repr(build_public_view(campaign.db, burn.event_id))
    assert "Hidden oil" in repr(burn.result)


def test_correction_propagates_to_later_segments(campaign):
    burn = BurnDriver(campaign)
    first = burn.stage_state.stage.id
    burn.enter_answers("6", "5", "2", 1, 1).finish_segment().enter_answers(
        "2", "2", "2"
    ).finish_segment()
    supplied = {(1, "place/1/400"): 1, (1, "spend/2/1"): "position"}
    correction = Correction(
        first, {answer_keys.build_pool_key(burn.ids["Ann"]): [4]}, supplied_answers=supplied
    )
    campaign.execute_command(apply_correction, correction=correction)
    assert burn.standings == [(1, "Bo", 1, ""), (2, "Ann", 0, ""), (2, "Cy", 0, "")]
    assert audit_campaign(campaign.db) == []


def test_correction_invalidating_later_ram_is_blocked(campaign):
    burn = BurnDriver(campaign, kits={"Cy": None})
    first = burn.stage_state.stage.id
    burn.enter_answers("1", "2", "Fuel").finish_segment().enter_answers(
        "6", "2", 1, "", "", "Ram"
    ).finish_segment()
    correction = Correction(first, {answer_keys.build_payment_key(burn.ids["Ann"], 1): "Position"})
    preview = campaign.preview_command(evaluate_correction, correction=correction)
    assert preview.blocked_stage == 2
    assert "Ann spends Bonus 1 of 1" in preview.conflicts[0].text


def test_correction_removing_trick_die_is_blocked(campaign):
    burn = BurnDriver(campaign, kits={"Ann": Kit(tricks=(RULES.tricks["late-swerve"],))})
    first, ann = burn.stage_state.stage.id, burn.ids["Ann"]
    burn.enter_answers("6", "2", "2", 1).play_trick(MoveDie, "Ann", "Late swerve", ann, 600, 2)
    burn.finish_segment()
    correction = Correction(first, {answer_keys.build_pool_key(ann): [2]})
    preview = campaign.preview_command(evaluate_correction, correction=correction)
    assert [c.text for c in preview.conflicts] == [
        "Ann plays Late swerve: Ann has no such die for Late swerve."
    ]


@pytest.mark.parametrize("kind", RaceType)
def test_every_race_type_completes_with_inverted_switches(campaign, kind):
    for switch, value in msgspec.structs.asdict(RULES.switches).items():
        set_house_rule(campaign, f"switches.{switch}", not value)
    armed_kit = Kit(weapons=tuple(RULES.weapons.values()), stats={"Lift": 2})
    street = TrafficOptions(True, True, True)
    burn = BurnDriver(
        campaign, laps=5, kind=kind, kits={"Ann": armed_kit}, field=armed_kit, street=street
    )
    random_play.play_randomly(campaign, burn.event_id)
    assert campaign.db.get_row(Event, burn.event_id).state is EventState.SETTLED
    assert audit_campaign(campaign.db) == []


def test_full_race_matches_transcript(campaign):
    segments = Segment(2, 3, "Ramp"), Segment(3, 2, "Tunnel")
    kits = {"Ann": Kit(weapons=(RULES.weapons["pulse-cannon"],)), "Cy": None}
    burn = BurnDriver(campaign, *segments, laps=2, kind=RaceType.COMBAT, kits=kits, field=Kit(5))
    campaign.execute_command(play_event, event_id=burn.event_id)
    random_play.assert_transcript_matches(campaign.db, burn.event_id, "neon-burn")


def test_adjustment_applies_to_current_segment(campaign):
    burn = BurnDriver(campaign, laps=1).enter_answers("6", "2")
    amounts = {get_resource_account(burn.ids["Cy"], "Position"): 2}
    campaign.execute_command(
        adjustments.post_adjustments, event_id=burn.event_id, amounts=amounts, reason="Misread"
    )
    burn.enter_answers("2").finish_segment()
    assert burn.result.finish == [burn.ids[name] for name in ("Cy", "Ann", "Bo")]
    assert [row[1:3] for row in burn.standings] == [("Cy", 2), ("Ann", 1), ("Bo", 0)]


def test_adjustment_reason_is_private(campaign):
    burn = BurnDriver(campaign)
    burn.run_stage_command(
        races.adjust_resource, racer=burn.ids["Cy"], resource="Fuel", amount=-1, reason="A mole"
    )
    assert [e.public for e in campaign.db.find_rows(LogEntry) if "mole" in e.text] == [False]
    assert "mole" not in repr(build_public_view(campaign.db, burn.event_id))
