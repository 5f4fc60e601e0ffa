import pytest
from hypothesis import given
from hypothesis import strategies as st

from rallymarshal.core.errors import ValidationError
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.games.death_rally.rules import fights, finish, overtakes
from rallymarshal.games.death_rally.rules.result import Kill, Outcome, Pass
from rallymarshal.games.death_rally.rules.tables import Rules

RULES = load_rules(Rules)
START_ORDER = [1, 2, 3, 4]
SEPARATE_TEAMS = {car: car for car in START_ORDER}
CHAINED_PASSES = [Pass(2, 3, 0.2), Pass(1, 2, 0.5)]


def list_lineups(plan):
    return [fight.cars for fight in plan if not fight.peaceful]


def test_pass_fraction_is_linearly_interpolated():
    passes = overtakes.find_passes({1: 0, 2: 100}, {1: 60, 2: 70}, {1: 1300, 2: 1000})
    assert passes == [Pass(ahead=1, behind=2, fraction=0.25)]


@pytest.mark.parametrize(
    ("merge_meetings", "expected_lineups"), [(True, [(1, 2, 3)]), (False, [(2, 3), (1, 2)])]
)
def test_passes_sharing_car_merge_by_switch(merge_meetings, expected_lineups):
    rules = load_rules(Rules, {"switches.merge_meetings": merge_meetings})
    assert (
        list_lineups(overtakes.plan_fights(rules, CHAINED_PASSES, START_ORDER, SEPARATE_TEAMS))
        == expected_lineups
    )


@pytest.mark.parametrize(
    ("teammates_fight", "expected_lineups"), [(False, []), (True, [(1, 2, 3)])]
)
def test_teammates_fight_only_if_switch_is_enabled(teammates_fight, expected_lineups):
    rules = load_rules(Rules, {"switches.team_mates_fight": teammates_fight})
    assert (
        list_lineups(
            overtakes.plan_fights(rules, CHAINED_PASSES, START_ORDER, dict.fromkeys(START_ORDER, 1))
        )
        == expected_lineups
    )


def test_fight_plan_supports_split_merge_reorder_skip_and_add():
    plan = overtakes.add_fight((), [4, 1, 3, 2], START_ORDER)
    plan = overtakes.split_fight(plan, plan[0].id, [2, 4])
    assert list_lineups(plan) == [(1, 3), (2, 4)]
    plan = overtakes.move_fight(plan, plan[1].id, -1)
    assert list_lineups(plan) == [(2, 4), (1, 3)]
    assert list_lineups(overtakes.toggle_peaceful(plan, plan[0].id)) == [(1, 3)]
    assert list_lineups(overtakes.merge_fights(plan, plan[0].id, plan[1].id, START_ORDER)) == [
        (1, 2, 3, 4)
    ]


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(1, 9)), min_size=2, max_size=8))
def test_every_overtake_has_fight_and_no_car_fights_twice(cars):
    starts = dict(enumerate(sorted(start for start, _ in cars), 1))
    times = dict(enumerate((time for _, time in cars), 1))
    projected = {car: starts[car] + times[car] for car in starts}
    passes = overtakes.find_passes(starts, times, projected)
    plan = list_lineups(overtakes.plan_fights(RULES, passes, list(starts), {c: c for c in starts}))
    fighting_cars = [car for fight in plan for car in fight]
    assert len(fighting_cars) == len(set(fighting_cars))
    for a in starts:
        for b in starts:
            if starts[a] < starts[b] and projected[b] <= projected[a]:
                assert any(a in fight and b in fight for fight in plan)


def test_yield_cycle_is_rejected_with_car_names():
    with pytest.raises(ValidationError, match=r"form a cycle: (\d yields to ){3}\d"):
        finish.resolve_yields(RULES, {1: 0, 2: 0, 3: 0}, {1: [2], 2: [3], 3: [1]})


def test_dice_fight_outcomes_depend_on_score_margin():
    assert fights.compute_dice_outcomes(RULES, {1: 10, 2: 12, 3: 9, 4: 7, 5: 6}) == {
        2: Outcome(kills=(Kill(5),)),
        3: Outcome(yields_to=2),
        4: Outcome(yields_to=2),
        5: Outcome(wrecked=True),
    }
