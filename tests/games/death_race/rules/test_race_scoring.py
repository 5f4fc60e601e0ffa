import pytest

from rallymarshal.core.charts import StageSummary
from rallymarshal.core.explanations import Basis
from rallymarshal.core.standings import Standing
from rallymarshal.games.death_race.rules import answer_keys, chart
from rallymarshal.games.death_race.rules.result import EndReason, KillMethod, RacerState
from rallymarshal.games.death_race.rules.setup import (
    AddOccupant,
    BreakTie,
    Hit,
    LoseControl,
    Move,
    RedFlag,
    RegainControl,
    RemovePiece,
    RevokeDeath,
    SetState,
    SpawnPieces,
    Starter,
)
from rallymarshal.games.death_race.rules.tables import PieceType, RoadEvent
from support.death_races import RaceDriver

PEDESTRIAN_ID = "section/4/contents/light/1"
CAR_ID = "section/5/contents/vehicle"


def create_populated_race(age=80, **terms):
    """Return a race with a pedestrian on section 4, and a car on section 5 with a driver of 18."""
    return RaceDriver(**terms).lay_section(1, 2, 1, 1, age).lay_section(1, 5, 1, 1, 7, 2, 18)


@pytest.mark.parametrize(
    ("age", "points"),
    [(1, 70), (11, 70), (12, 40), (19, 40), (20, 20), (75, 20), (76, 100), (100, 100)],
)
def test_points_depend_only_on_age(age, points):
    race = create_populated_race(age).ram_piece(2, PEDESTRIAN_ID)
    assert race.totals == [0, points, 0, 0]
    assert [(posting.account.kind, posting.amount) for posting in race.context.postings] == [
        ("score", points)
    ]


def test_score_explanation_uses_rule_table_names():
    explanation = create_populated_race().ram_piece(1, PEDESTRIAN_ID).result.scores[0].explanation
    assert (explanation.text, explanation.format_breakdown(), explanation.basis) == (
        "Pedestrian, aged 80",
        "100 Elder = 100",
        "default",
    )
    race = create_populated_race(house_rules={"ages": [{"name": "Cone", "points": 5}]}).ram_piece(
        1, PEDESTRIAN_ID
    )
    explanation = race.result.scores[0].explanation
    assert (explanation.format_breakdown(), explanation.basis) == ("5 Cone = 5", Basis.HOUSE_RULE)


def test_shot_victim_scores_0_and_cannot_be_scored_again():
    race = create_populated_race().record_actions(Hit(PEDESTRIAN_ID, KillMethod.SHOT))
    assert (race.totals, race.context.postings, race.result.scores[0].points) == ([0] * 4, [], 0)
    assert race.ram_piece(1, PEDESTRIAN_ID).totals == [0] * 4


def test_each_victim_scores_once():
    race = create_populated_race().ram_piece(1, PEDESTRIAN_ID).ram_piece(2, PEDESTRIAN_ID)
    assert race.totals == [100, 0, 0, 0]
    assert race.errors == ["Pedestrian: nobody is left alive, and each victim scores once."]


def test_vehicle_scores_only_through_occupants():
    race = create_populated_race().record_actions(AddOccupant(CAR_ID)).enter_dice(76)
    assert (race.ram_piece(1, CAR_ID).totals[0], race.ram_piece(1, CAR_ID).totals[0]) == (100, 140)


def test_ramming_rival_scores_destroys_it_and_reports_bounty():
    race = RaceDriver(starter=Starter(3, 20_000)).ram_piece(1, "racer/2")
    assert (race.totals, race.result.racers[2].state) == ([20, 0, 0, 0], RacerState.DESTROYED)
    assert [message.text for message in race.context.messages] == [
        "Hound rams Fang (driver), aged 30: 20 points",
        "Fang is destroyed on section 1, with a bounty of $20,000 to be claimed",
    ]


def test_rammer_scores_occupants_and_victims_of_out_of_control_vehicle():
    race = create_populated_race().record_actions(LoseControl(CAR_ID, 3))
    assert race.totals == [0] * 4
    race.record_actions(
        Hit(PEDESTRIAN_ID, KillMethod.INDIRECT, CAR_ID), Hit(CAR_ID, KillMethod.INDIRECT, CAR_ID)
    )
    assert race.totals == [0, 0, 140, 0]


def test_indirect_kill_is_credited_to_last_rammer():
    race = create_populated_race().record_actions(
        LoseControl(CAR_ID, 3),
        LoseControl(CAR_ID, 4),
        Hit(PEDESTRIAN_ID, KillMethod.INDIRECT, CAR_ID),
    )
    assert race.totals == [0, 0, 0, 100]


def test_credit_ends_when_driver_regains_control():
    race = create_populated_race().record_actions(
        LoseControl(CAR_ID, 3),
        RegainControl(CAR_ID),
        Hit(PEDESTRIAN_ID, KillMethod.INDIRECT, CAR_ID),
    )
    assert (race.totals, race.errors) == ([0] * 4, ["Renegade isn't out of control."])


def test_credit_remains_listed_off_table_until_cleared():
    race = (
        create_populated_race()
        .record_actions(LoseControl(CAR_ID, 3), Hit(CAR_ID, KillMethod.INDIRECT, CAR_ID))
        .lay_empty_sections(8)
    )
    assert [(piece.id, piece.rammer) for piece in race.result.out_of_control] == [(CAR_ID, 3)]
    assert race.record_actions(RegainControl(CAR_ID)).result.out_of_control == []


def test_kill_by_out_of_control_racer_is_credited_to_rammer():
    assert create_populated_race().record_actions(LoseControl("racer/1", 2)).ram_piece(
        1, PEDESTRIAN_ID
    ).totals == [0, 100, 0, 0]


def test_spawned_pieces_roll_age_and_drive_skill():
    race = (
        RaceDriver()
        .record_actions(SpawnPieces(3, RoadEvent("Police", PieceType.VEHICLE, 2)))
        .enter_dice(6, 17, 1, 76)
    )
    assert [(piece.name, piece.skill) for piece in race.non_racer_pieces] == [
        ("Police 1", 5),
        ("Police 2", 2),
    ]
    assert race.ram_piece(1, "newcomer/1/2").totals[0] == 100


def test_revoked_death_reverts_points_and_restores_racer():
    race = RaceDriver().ram_piece(1, "racer/2").record_actions(RevokeDeath("racer/2/age/1"))
    assert (race.totals, race.result.running) == ([0] * 4, [1, 2, 3, 4])


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([Hit("racer/1", KillMethod.RAMMED, "racer/1")], "Hound can't ram itself."),
        (
            [Hit(PEDESTRIAN_ID, KillMethod.RAMMED, CAR_ID)],
            "Renegade isn't a racer, and only a racer can score.",
        ),
        ([LoseControl(PEDESTRIAN_ID, 1)], "Pedestrian is on foot, and can't go out of control."),
        ([LoseControl(CAR_ID, 9)], "Racer 9 isn't in this race."),
        (
            [RemovePiece(CAR_ID), Hit(CAR_ID, KillMethod.SHOT)],
            "Renegade is no longer on the table.",
        ),
        ([AddOccupant(PEDESTRIAN_ID)], "Pedestrian is on foot, and can't have occupants."),
        ([SetState(1, RacerState.FINISHED)], "A racer finishes only by crossing the line."),
        (
            [Hit("racer/1", KillMethod.SHOT), SetState(1, RacerState.RUNNING)],
            "Nobody is left alive to drive Hound.",
        ),
        (
            [SpawnPieces(6, RoadEvent("Fans"))],
            "Section 6 isn't on the table, which has sections 1 to 5.",
        ),
    ],
)
def test_invalid_action_is_reported(actions, message):
    assert create_populated_race().record_actions(*actions).errors == [message]


def test_changed_roll_reports_invalidated_hit():
    race = (
        create_populated_race().ram_piece(1, PEDESTRIAN_ID).submit_answer("section/4/contents", 1)
    )
    assert (race.totals, race.context.invalid_inputs) == (
        [0] * 4,
        {"act/1": f"The piece “{PEDESTRIAN_ID}” isn't on the road."},
    )


def test_only_first_three_finishers_get_awards():
    assert RaceDriver(length=3).finish_racers(3, 1, 4, 2).totals == [200, 0, 300, 100]
    assert RaceDriver(length=3).finish_racers(3).totals == [0, 0, 300, 0]


def test_award_can_be_overridden():
    (entry,) = RaceDriver(length=3).finish_racers(1).submit_answer("award/1", 50).result.scores
    assert (entry.points, entry.explanation.basis) == (50, Basis.REFEREE)


def test_actions_are_accepted_between_first_finish_and_close():
    race = create_populated_race(length=5)
    assert "close" not in race.context.questions
    race.finish_racers(1)
    assert (race.result.end_reason, [q.key for q in race.context.open_questions]) == (
        EndReason.FINISHED,
        ["close"],
    )
    race.ram_piece(2, PEDESTRIAN_ID).finish_racers(2).enter_dice(True)
    assert (race.totals, race.result.closed) == ([300, 300, 0, 0], True)


def test_play_on_ends_at_three_finishers_or_no_running_racers():
    race = RaceDriver({"switches.play_on": True}, length=3).finish_racers(1, 2)
    assert (race.result.end_reason, race.context.open_questions[0].prompt) == (
        None,
        "3rd across the line",
    )
    assert race.finish_racers(3).result.end_reason is EndReason.FINISHED
    race = RaceDriver({"switches.play_on": True}, length=3).finish_racers(1)
    race.record_actions(*(SetState(racer, RacerState.DESTROYED) for racer in (2, 3, 4)))
    assert race.result.end_reason is EndReason.FINISHED


def test_race_ends_when_all_racers_are_destroyed_immobilized_or_left_behind():
    race = RaceDriver().record_actions(
        *map(
            SetState,
            (1, 2, 3),
            (RacerState.DESTROYED, RacerState.IMMOBILIZED, RacerState.LEFT_BEHIND),
            strict=False,
        )
    )
    assert race.result.end_reason is None
    race.record_actions(SetState(4, RacerState.DESTROYED))
    assert (race.result.end_reason, [q.key for q in race.context.open_questions]) == (
        EndReason.NONE_LEFT,
        ["close"],
    )
    assert race.record_actions(SetState(2, RacerState.RUNNING)).result.end_reason is None


def test_red_flag_ends_race_and_preserves_scores():
    race = (
        create_populated_race()
        .ram_piece(4, PEDESTRIAN_ID)
        .record_actions(RedFlag())
        .enter_dice(True)
    )
    assert (race.result.closed, race.standings[0]) == (True, (4, 1, 100, ""))


def test_destroyed_racer_retains_points_and_can_win():
    race = (
        create_populated_race(house_rules={"finish.awards": [120]}, length=5)
        .ram_piece(2, PEDESTRIAN_ID)
        .ram_piece(2, CAR_ID)
    )
    race.record_actions(SetState(2, RacerState.DESTROYED)).finish_racers(1)
    assert race.standings[:2] == [(2, 1, 140, "destroyed"), (1, 2, 120, "Finished 1st")]


def test_destroyed_racer_cannot_finish():
    race = RaceDriver(length=3).record_actions(SetState(2, RacerState.DESTROYED)).finish_racers(2)
    assert (race.totals, list(race.context.invalid_inputs)) == ([0] * 4, ["finish/1"])


def test_ties_are_broken_by_finish_order_then_distance():
    race = (
        RaceDriver({"finish.awards": []}, length=3)
        .record_actions(Move("racer/2", 3))
        .finish_racers(4, 3)
    )
    assert [row[:2] for row in race.standings] == [(4, 1), (3, 2), (2, 3), (1, 4)]


def test_racers_on_same_section_share_position_until_tie_is_broken():
    race = RaceDriver(length=3).finish_racers(1)
    assert [row[:2] for row in race.standings] == [(1, 1), (2, 2), (3, 2), (4, 2)]
    assert [row[:2] for row in race.record_actions(BreakTie(4)).standings] == [
        (1, 1),
        (4, 2),
        (2, 3),
        (3, 3),
    ]


def test_chart_accumulates_scores_by_section():
    race = (
        create_populated_race(length=6)
        .ram_piece(1, PEDESTRIAN_ID)
        .record_actions(SetState(2, RacerState.DESTROYED))
        .lay_empty_sections(1)
        .finish_racers(1)
    )
    adjusted_standings = [
        Standing(2, 1, 430),
        Standing(1, 2, 400),
        Standing(3, 3, 0),
        Standing(4, 3, 0),
    ]
    stage_summary = StageSummary(1, race.submit_answer("close", True).result, adjusted_standings)
    hound, fang, *_ = chart.build_score_chart(stage_summary, race.entrant_infos).series
    assert hound.points == (0, 0, 0, 0, 100, 400)
    assert fang.points == (0, 0, 0, 0, 0, 430)
    assert [(index, marker.text) for index, marker in fang.markers] == [
        (4, "Destroyed"),
        (5, "Wins the race"),
    ]
    assert not hound.markers


def test_revoking_driver_death_does_not_restore_previously_destroyed_racer():
    race = (
        create_populated_race()
        .record_actions(SetState(3, RacerState.DESTROYED))
        .ram_piece(1, answer_keys.build_racer_key(3))
    )
    race.record_actions(RevokeDeath(race.result.scores[0].person))
    assert (race.errors, race.result.racers[3].state) == ([], RacerState.DESTROYED)


def test_second_place_question_reopens_when_its_racer_becomes_winner():
    race = (
        create_populated_race(length=6)
        .lay_empty_sections(1)
        .finish_racers(1, 2)
        .submit_answer(answer_keys.build_finish_key(1), 2)
    )
    assert [question.prompt for question in race.context.open_questions] == ["2nd across the line"]
