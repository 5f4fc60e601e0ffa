import pytest

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.corrections.commands import (
    Correction,
    apply_correction,
    evaluate_correction,
)
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.events.lifecycle import EventEntry
from rallymarshal.campaign.rules.versions import set_house_rule
from rallymarshal.campaign.stages.commands import close_stage, submit_answers
from rallymarshal.campaign.stages.state import get_stage_state, get_standings
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.campaign.views.public_view import build_public_view
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_race.commands import races
from rallymarshal.games.death_race.rules.result import KillMethod, RacerState
from rallymarshal.games.death_race.rules.setup import (
    Hit,
    LoseControl,
    Move,
    RegainControl,
    SetState,
    SpawnPieces,
    Starter,
)
from rallymarshal.games.death_race.rules.tables import PieceType, RoadEvent, Rules
from rallymarshal.storage.rows import EventState, RefereeAction
from support import random_play
from support.death_races import start_death_race

PEDESTRIAN_ID = "section/4/contents/light/1"
AMBUSH = RoadEvent("Ambush", PieceType.VEHICLE, 1, in_view=False)


def enter_dice(campaign, stage_id, *dice):
    for die in dice:
        key = get_stage_state(campaign.db, stage_id).context.open_questions[0].key
        campaign.execute_command(submit_answers, stage_id=stage_id, values={key: die})


def start_race_with_score(campaign, length=4):
    """Return the event and stage ids of a race whose first racer rammed a pedestrian aged 80."""
    event_id, stage_id = start_death_race(campaign, length=length)
    enter_dice(campaign, stage_id, *(3, 30) * 3, 1, 2, 1, 1, 80, True)
    car = next(iter(get_stage_state(campaign.db, stage_id).result.pieces))
    campaign.execute_command(
        races.record_race_action,
        stage_id=stage_id,
        action=Hit(PEDESTRIAN_ID, KillMethod.RAMMED, car),
    )
    return event_id, stage_id


def get_totals(campaign, event_id):
    return [row.total for row in get_standings(campaign.db, event_id)]


@pytest.mark.parametrize(
    ("names", "starter", "length", "message"),
    [
        ("A", Starter(), 25, "at least 2 racers"),
        ("AB", Starter(), 2, "3 to 200 sections long, not 2"),
        ("AB", Starter(), 10**9, "3 to 200 sections"),
        ("AB", Starter(0), 25, "A needs a drive skill of 1 to 20"),
        ("AB", Starter(3, -5), 25, "The bounty on A"),
    ],
)
def test_invalid_race_setup_is_rejected(campaign, names, starter, length, message):
    with pytest.raises(ValidationError, match=message):
        campaign.execute_command(
            races.start_race, starters=[(EventEntry(n), starter) for n in names], length=length
        )
    assert campaign.undo_label is None


def test_age_table_edit_rescores_only_open_race(campaign):
    finished_event_id, stage_id = start_race_with_score(campaign)
    enter_dice(campaign, stage_id, 2, True)
    open_event_id, _ = start_race_with_score(campaign)
    ages = [{"name": "Anyone", "points": 7}]
    campaign.execute_command(set_house_rule, rules_type=Rules, path="ages", value=ages)
    assert (get_totals(campaign, finished_event_id), get_totals(campaign, open_event_id)) == (
        [300, 100, 0],
        [7, 0, 0],
    )
    assert audit_campaign(campaign.db) == []


def test_road_table_edit_leaves_laid_sections_unchanged(campaign):
    event_id, _ = start_race_with_score(campaign)
    campaign.execute_command(
        set_house_rule, rules_type=Rules, path="switches.quiet_roads", value=True
    )
    assert get_totals(campaign, event_id) == [100, 0, 0]


def test_laying_section_is_one_deterministic_undo_step(campaign):
    _, stage_id = start_death_race(campaign)
    campaign.execute_command(races.lay_section, stage_id=stage_id)
    first = get_stage_state(campaign.db, stage_id).result
    assert (first.laid_count, campaign.undo_step().label) == (4, "Lay section 4")
    campaign.execute_command(races.lay_section, stage_id=stage_id)
    assert get_stage_state(campaign.db, stage_id).result == first


def test_visible_event_is_public_with_section_and_ambush_when_triggered(campaign):
    event_id, stage_id = start_death_race(campaign)
    campaign.execute_command(
        races.plant_event, stage_id=stage_id, section=4, road_event=RoadEvent("Fans")
    )
    campaign.execute_command(
        races.plant_event, stage_id=stage_id, section=4, road_event=AMBUSH, note="behind the barn"
    )
    campaign.execute_command(races.lay_section, stage_id=stage_id)
    assert build_public_view(campaign.db, event_id).event.result.road[3].events == ("Fans",)
    assert [item.text for item in list_pending_items(campaign.db)] == [
        "Ambush on section 4 of Death Race"
    ]
    campaign.execute_command(races.trigger_event, stage_id=stage_id, plant_id=2)
    view = build_public_view(campaign.db, event_id)
    assert view.event.result.road[3].events == ("Fans", "Ambush")
    assert ("barn" in repr(view), list_pending_items(campaign.db)) == (False, [])


def test_only_scored_age_is_published(campaign):
    event_id, stage_id = start_race_with_score(campaign)
    campaign.execute_command(
        races.record_race_action, stage_id=stage_id, action=Hit("racer/2", KillMethod.SHOT)
    )
    pieces = build_public_view(campaign.db, event_id).event.result.pieces.values()
    assert [piece.people[0].age for piece in pieces] == [None, None, None, 80]


def test_correction_rescores_finished_race_or_reports_conflicts(campaign):
    event_id, stage_id = start_race_with_score(campaign)
    enter_dice(campaign, stage_id, 2, True)
    correction = Correction(stage_id=stage_id, values={"section/4/contents": 1})
    preview = campaign.preview_command(evaluate_correction, correction=correction)
    assert [conflict.text for conflict in preview.conflicts] == [
        f"Hound rams Pedestrian (A): The piece “{PEDESTRIAN_ID}” isn't on the road."
    ]
    values = {f"{PEDESTRIAN_ID}/age/1": 8, "finish/1": 1}
    campaign.execute_command(
        apply_correction, correction=Correction(stage_id=stage_id, values=values)
    )
    assert get_totals(campaign, event_id) == [370, 0, 0]


def test_full_race_matches_transcript(campaign):
    event_id, stage_id = start_death_race(
        campaign, names=("Hound", "Fang", "Viper", "Moth"), length=9
    )
    car = "section/5/contents/vehicle"

    def report_actions(*actions):
        for action in actions:
            campaign.execute_command(races.record_race_action, stage_id=stage_id, action=action)

    enter_dice(campaign, stage_id, 1, 30, 4, 45, 5, 19, 6, 76)
    campaign.execute_command(races.plant_event, stage_id=stage_id, section=7, road_event=AMBUSH)
    enter_dice(campaign, stage_id, 2, 2, 2, 3, 80, 6, 9, True)
    enter_dice(campaign, stage_id, 5, 6, 1, 5, 5, 2, 8, 5, 18, True)
    report_actions(Hit(PEDESTRIAN_ID, KillMethod.RAMMED, "racer/1"), LoseControl(car, 2))
    report_actions(
        Hit("section/4/contents/light/2", KillMethod.INDIRECT, car),
        Hit(car, KillMethod.INDIRECT, car),
    )
    report_actions(RegainControl(car))
    enter_dice(campaign, stage_id, 1, True, 3, 1, True)
    campaign.execute_command(races.trigger_event, stage_id=stage_id, plant_id=1)
    enter_dice(campaign, stage_id, 6, 50)
    report_actions(Hit("newcomer/1/1", KillMethod.SHOT), Move("racer/4", 1), Move("racer/3", 4))
    enter_dice(campaign, stage_id, 4, 1, True, 1, 1, True)
    campaign.execute_command(
        races.hit_official, stage_id=stage_id, method=KillMethod.RAMMED, attacker_id="racer/3"
    )
    report_actions(SetState(3, RacerState.IMMOBILIZED))
    campaign.execute_command(
        submit_answers, stage_id=stage_id, values={"finish/1": 1, "finish/2": 2}
    )
    campaign.execute_command(close_stage, stage_id=stage_id)
    campaign.execute_command(lifecycle.settle_event, event_id=event_id)
    random_play.assert_transcript_matches(campaign.db, event_id, "death-race")


def add_fan(campaign, stage_id, age):
    campaign.execute_command(
        races.record_race_action, stage_id=stage_id, action=SpawnPieces(4, RoadEvent("Fan"))
    )
    stage_state = get_stage_state(campaign.db, stage_id)
    car, *_, fan = stage_state.result.pieces
    campaign.execute_command(submit_answers, stage_id=stage_id, values={f"{fan}/age/1": age})
    return Hit(fan, KillMethod.RAMMED, car)


def test_ending_early_preserves_scores_and_rolls_missing_answers(campaign):
    event_id, stage_id = start_race_with_score(campaign, length=9)
    campaign.execute_command(
        races.record_race_action, stage_id=stage_id, action=SpawnPieces(4, RoadEvent("Fan"))
    )
    campaign.execute_command(lifecycle.end_event, event_id=event_id)
    assert get_stage_state(campaign.db, stage_id).event.state is EventState.OVER
    assert (get_totals(campaign, event_id), audit_campaign(campaign.db)) == ([100, 0, 0], [])


def test_deleting_arrival_preserves_dice_of_later_arrivals(campaign):
    event_id, stage_id = start_race_with_score(campaign)
    add_fan(campaign, stage_id, 30)
    mistaken_action_id = campaign.db.find_last_row(RefereeAction).id
    hit = add_fan(campaign, stage_id, 5)
    add_fan(campaign, stage_id, 15)
    campaign.execute_command(races.record_race_action, stage_id=stage_id, action=hit)
    campaign.execute_command(
        apply_correction, correction=Correction(stage_id, deleted_action_ids=(mistaken_action_id,))
    )
    assert get_totals(campaign, event_id) == [170, 0, 0]


def test_replay_deletes_only_invalidated_scores(campaign):
    event_id, stage_id = start_race_with_score(campaign)
    campaign.execute_command(
        races.record_race_action, stage_id=stage_id, action=add_fan(campaign, stage_id, 5)
    )
    campaign.execute_command(lifecycle.end_event, event_id=event_id)
    correction = Correction(stage_id, {"section/4/contents": 1}, replay_from=1)
    preview = campaign.preview_command(evaluate_correction, correction=correction)
    assert [c.text for c in preview.conflicts] == ["Removed: Hound rams Pedestrian (A)"]
    campaign.execute_command(apply_correction, correction=correction)
    assert (get_totals(campaign, event_id), audit_campaign(campaign.db)) == ([70, 0, 0], [])
