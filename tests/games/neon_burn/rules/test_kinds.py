"""The rules specific to each race type."""

import pytest

from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.neon_burn.rules import answer_keys
from rallymarshal.games.neon_burn.rules.result import Step
from rallymarshal.games.neon_burn.rules.setup import TRAFFIC, Kit, RaceType, TrafficOptions
from rallymarshal.games.neon_burn.rules.tables import Segment
from support.burns import RULES, BurnDriver, set_house_rule


def create_armed_kit(*ids):
    return Kit(weapons=tuple(RULES.weapons[weapon] for weapon in ids))


def test_rally_race_skips_elimination_and_keeps_one_bonus_per_slot(campaign):
    burn = BurnDriver(campaign, kind=RaceType.RALLY).enter_answers("666", "6653", "2")
    assert burn.get_kept_faces() == {"Ann": [6, 6, 6], "Bo": [6, 6, 5]}
    assert burn.result.step is Step.CLOSE
    assert [row[2] for row in burn.standings] == [3, 3, 0]


@pytest.mark.parametrize(
    ("weapon", "leads"),
    [
        ("pulse-cannon", [0, 1, 2]),
        ("mines", [-2, -1, 0]),
        ("ram-spikes", [0]),
        ("siphon", [-1, 0, 1]),
    ],
)
def test_weapon_range_depends_on_direction(weapon, leads):
    assert [lead for lead in range(-5, 6) if RULES.weapons[weapon].can_reach(lead)] == leads


def test_weapons_are_available_in_combat_league(campaign):
    kits = {"Ann": create_armed_kit("pulse-cannon", "dazzler", "tractor-beam")}
    burn = BurnDriver(campaign, kind=RaceType.COMBAT, kits=kits, field=Kit(dice=1))
    for name, amount in (("Bo", 2), ("Cy", -3), ("The Field", 3)):
        burn.adjust_resource(name, "Position", amount)
    burn.enter_answers("654", "2", "2", "2", 1, 2, 3, "", "")
    assert burn.options == [
        "+1 Position",
        "Tractor beam: The Field −1 Position",
        "Pulse cannon: Bo −1 Integrity",
        "Tractor beam: Bo −1 Position",
        "Dazzler: Cy −2 Focus",
    ]
    burn.enter_answers("Pulse", "Dazzler", "Tractor beam: The")
    assert (burn["Bo"].resources["Integrity"], burn["Cy"].resources["Focus"]) == (5, 4)
    assert burn["The Field"].position == 2


def test_weapons_are_unavailable_in_regular_race(campaign):
    burn = BurnDriver(
        campaign, kits={"Ann": create_armed_kit("ram-spikes"), "Cy": None}
    ).enter_answers("6", "2", 1, "", "")
    assert burn.options == ["+1 Position", "Ram: Bo −1 Integrity"]


@pytest.mark.parametrize(("weapons", "step"), [((), Step.CLOSE), (("mines",), Step.SPEND)])
def test_field_attacks_only_if_armed(campaign, weapons, step):
    burn = BurnDriver(campaign, kind=RaceType.COMBAT, field=create_armed_kit(*weapons))
    assert burn.enter_answers("2", "2", "2", "6222222", 1, "", "").result.step is step


def test_traffic_places_last_obstructs_and_gains_no_position(campaign):
    burn = BurnDriver(campaign, kind=RaceType.STREET)
    burn.adjust_resource("Cy", "Position", -2)
    burn.enter_answers("5", "2", "2", "622", 2)
    assert burn.order == ["Ann", "Bo", "Cy", "Traffic"]
    assert burn.question.default == 2
    assert burn.enter_answers("", "", "").get_kept_faces() == {"Traffic": [6]}
    assert burn.standings == [(1, "Ann", 0, ""), (1, "Bo", 0, ""), (3, "Cy", -2, "")]


def test_house_rule_makes_traffic_place_first(campaign):
    set_house_rule(campaign, "traffic.places_last", False)
    assert BurnDriver(campaign, kind=RaceType.STREET).order == ["Traffic", "Ann", "Bo", "Cy"]


def test_traffic_pool_size_persists_and_fallout_of_6_adds_private_notice(campaign):
    burn = BurnDriver(campaign, kind=RaceType.STREET)
    burn.run_stage_command(submit_answers, values={answer_keys.build_dice_key(TRAFFIC): 5})
    burn.enter_answers("2", "2", "2", "11111")
    assert (burn.result.fallout, burn.stage_state.context.notices) == (5, [])
    burn.finish_segment().enter_answers("2", "2", "2", "12222")
    assert burn.stage_state.context.notices == ["Fallout stands at 6: the authorities give chase"]
    assert not any(
        "authorities" in message.text and message.public
        for message in burn.stage_state.context.messages
    )


def test_empty_traffic_pool_is_not_rolled(campaign):
    burn = BurnDriver(campaign, kind=RaceType.STREET)
    burn.run_stage_command(submit_answers, values={answer_keys.build_dice_key(TRAFFIC): 0})
    assert burn.enter_answers("2", "2", "2").result.step is Step.CLOSE


def test_traffic_failures_cost_racers_only_if_switch_is_enabled(campaign):
    assert (
        BurnDriver(campaign, kind=RaceType.STREET).enter_answers("2", "2", "2", "112").result.step
        is Step.CLOSE
    )
    set_house_rule(campaign, "switches.traffic_costs_racers", True)
    burn = BurnDriver(campaign, kind=RaceType.STREET).enter_answers(
        "2", "2", "2", "112", 3, 2, "Fuel", "Focus"
    )
    assert [burn[name].payments for name in ("Ann", "Bo", "Cy")] == [[], ["Fuel"], ["Focus"]]
    assert burn.result.fallout == 2


@pytest.mark.parametrize(
    ("street", "rolls", "difficulty"),
    [
        (TrafficOptions(raises=True), (), 3),
        (TrafficOptions(varies=True), (1,), 1),
        (TrafficOptions(raises=True, varies=True), (6,), 4),
    ],
)
def test_traffic_raises_or_varies_difficulty(campaign, street, rolls, difficulty):
    burn = BurnDriver(campaign, kind=RaceType.STREET, street=street).enter_answers(*rolls)
    assert burn.result.difficulty.total == difficulty
    assert "Traffic" not in burn.order


def test_street_race_requires_traffic_option(campaign):
    with pytest.raises(ValidationError, match="needs a Traffic pool"):
        BurnDriver(campaign, kind=RaceType.STREET, street=TrafficOptions())


@pytest.mark.parametrize(("track_difficulty", "difficulty"), [(0, 0), (1, 1), (4, 1)])
def test_drag_race_caps_difficulty_and_has_no_width(campaign, track_difficulty, difficulty):
    result = BurnDriver(campaign, Segment(track_difficulty, 1), kind=RaceType.DRAG).result
    assert (result.difficulty.total, result.width) == (difficulty, None)


def test_drag_race_keeps_every_bonus_and_allows_ramming(campaign):
    burn = BurnDriver(campaign, kind=RaceType.DRAG).enter_answers("6655", "64", "1")
    assert burn.get_kept_faces() == {"Ann": [6, 6, 5, 5], "Bo": [6, 4]}
    assert "Ram: Cy −1 Integrity" in burn.options


def test_drag_switch_cancels_equal_faces_between_racers(campaign):
    set_house_rule(campaign, "switches.drag_faces_cancel", True)
    burn = BurnDriver(campaign, kind=RaceType.DRAG).enter_answers("6655", "64", "1", "")
    assert burn.get_kept_faces() == {"Ann": [5, 5], "Bo": [4]}
