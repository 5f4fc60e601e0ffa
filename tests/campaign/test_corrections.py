import pytest
from msgspec.structs import replace

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.corrections import adjustments
from rallymarshal.campaign.corrections import commands as correction_commands
from rallymarshal.campaign.corrections.commands import Correction
from rallymarshal.campaign.events import lifecycle, prizes
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import get_latest_result, get_stage_state
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ledger import OwnerType
from rallymarshal.games.death_rally.commands import body_armor, characters, rallies, settlements
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.accounts import get_captive_account, get_debt_account
from rallymarshal.games.death_rally.rules.result import Fate, Outcome
from rallymarshal.games.death_rally.rules.speeds import NO_START
from rallymarshal.storage.rows import Character, Entrant, RefereeAction, Stage
from support.chases import WEAPONS_FREE_RULES, ChaseDriver
from support.files import dump_tables
from support.rallies import RallyDriver, set_house_rule
from support.stages import (
    enable_damage_tracking,
    enter_answers,
    force_car_encounter,
    get_crew_ids,
    get_crew_prestige,
    get_vehicle_damage,
)


def play_stages(rally, *stage_speeds):
    for a, b, c in stage_speeds:
        rally.play_until_fights(A1=a, B1=b, C1=c)
        rally.close_stage()


def get_stage(rally, number):
    return rally.db.find_last_row(Stage.Filter(event_id=rally.event_id, number=number))


def create_speed_correction(rally, number, car, mph, **options):
    return Correction(
        get_stage(rally, number).id, {answer_keys.get_speed_key(rally.ids[car]): mph}, **options
    )


def preview_correction(rally, correction):
    return rally.campaign.preview_command(
        correction_commands.evaluate_correction, correction=correction
    )


def apply_correction(rally, correction):
    rally.campaign.execute_command(correction_commands.apply_correction, correction=correction)
    assert audit_campaign(rally.db) == []


def get_character_balances(db):
    return postings.get_balances(db, OwnerType.CHARACTER, [c.id for c in db.find_rows(Character)])


def test_correcting_early_stage_matches_correct_original_input(campaign, tmp_path):
    def play_five_stages(campaign, stage_2_speed):
        rally = RallyDriver(campaign, stage_count=6)
        # B1 passes A1 in stage 2 at either speed, and A1 never gets back past.
        play_stages(
            rally, (90, 80, 60), (60, stage_2_speed, 40), (60, 70, 40), (60, 60, 40), (70, 80, 40)
        )
        return rally

    corrected_rally = play_five_stages(campaign, 80)
    assert corrected_rally.get_standings()[0] == ("B1", 1, 14785.7)
    apply_correction(corrected_rally, create_speed_correction(corrected_rally, 2, "B1", 100))
    with Campaign.create_file(tmp_path / "right.rally", seed="test") as other:
        expected_rally = play_five_stages(other, 100)
        assert corrected_rally.get_standings() == expected_rally.get_standings()
        assert corrected_rally.get_standings() == [
            ("B1", 1, 14245.7),
            ("A1", 2, 16285.7),
            ("C1", 3, 25200.0),
        ]
        assert get_character_balances(corrected_rally.db) == get_character_balances(
            expected_rally.db
        )
        assert corrected_rally.result == expected_rally.result


def test_implied_fight_is_reported_as_conflict_and_not_added(campaign):
    rally = RallyDriver(campaign)
    play_stages(rally, (90, 80, 60), (90, 80, 60), (60, 65, 60))
    correction = create_speed_correction(rally, 2, "B1", 100)
    preview = preview_correction(rally, correction)
    assert [(c.stage, c.text, c.is_blocking) for c in preview.conflicts] == [
        (3, "A1 and B1 would have fought", False)
    ]
    assert [(d.stage, d.owner, d.text, d.before, d.after) for d in preview.differences] == [
        (2, "B1", "Stage 2", 27000, 21600),
        *(
            (
                3,
                rally.db.get_row(Character, rally.get_vehicle(car).driver_id).name,
                "Leads after stage 3",
                *n,
            )
            for car, n in (("A1", (1, 0)), ("A1", (1, 0)), ("B1", (0, 1)), ("B1", (0, 1)))
        ),
    ]
    apply_correction(rally, correction)
    assert rally.list_fights() == []
    assert rally.get_standings()[:2] == [("B1", 1, 8183.1), ("A1", 2, 8400.0)]


def test_correction_preserves_played_fight(campaign):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=80, B1=80, C1=60)
    rally.submit_answers(
        {answer_keys.get_result_key("1-2", rally.ids["B1"]): Outcome(wrecked=True)}
    )
    rally.close_stage()
    correction = create_speed_correction(rally, 1, "B1", 90)
    assert [c.text for c in preview_correction(rally, correction).conflicts] == [
        "A1 and B1 would not have met like this"
    ]
    apply_correction(rally, correction)
    assert rally.list_fights() == [["A1", "B1"]]
    assert rally.get_standings()[-1] == ("B1", 3, 5800.0)


def test_preview_is_read_only_and_correction_is_one_undo_step(campaign):
    rally = RallyDriver(campaign)
    play_stages(rally, (90, 80, 60), (90, 80, 60))
    before = dump_tables(campaign)
    preview_correction(rally, create_speed_correction(rally, 1, "C1", 95))
    assert dump_tables(campaign) == before
    apply_correction(rally, create_speed_correction(rally, 1, "C1", 95))
    assert campaign.undo_step().label == "Correct stage 1 of Custom rally"
    assert dump_tables(campaign) == before


def test_correction_requests_new_answers_and_retains_unused_ones(campaign):
    rally = RallyDriver(campaign)
    play_stages(rally, (90, 80, 60))
    roll_key = answer_keys.get_hazard_key(rally.ids["C1"])
    apply_correction(rally, create_speed_correction(rally, 1, "C1", NO_START))
    assert rally.stage_state.answers[roll_key].value == 2
    assert not rally.stage_state.answers[roll_key].public

    speed_correction = create_speed_correction(rally, 1, "C1", 170)
    assert [
        (n, q.prompt) for n, q in preview_correction(rally, speed_correction).required_questions
    ] == [(1, "Is C1 still drivable?")]
    with pytest.raises(ValidationError, match="still needs an answer"):
        apply_correction(rally, speed_correction)
    apply_correction(
        rally,
        create_speed_correction(
            rally,
            1,
            "C1",
            170,
            supplied_answers={
                (1, preview_correction(rally, speed_correction).required_questions[0][1].key): True
            },
        ),
    )
    assert rally.get_standings()[2] == ("C1", 3, 3070.6)  # 1270.6 and half an hour for rolling


def test_settled_rally_correction_posts_adjustments_with_original_rules(campaign):
    rally = RallyDriver(campaign, stage_count=1)
    campaign.execute_command(
        prizes.set_prizes, event_id=rally.event_id, prizes=[prizes.Prize(700, 2)]
    )
    play_stages(rally, (90, 80, 60))
    campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    a, b = (rally.get_vehicle(car).team_id for car in ("A1", "B1"))
    assert (
        rally.get_balance(ledger.get_cash_account(a)),
        rally.get_balance(get_debt_account(a)),
    ) == (15_700, 75_000)
    set_house_rule(campaign, "prizes.purse_per_stage", 99_000)

    apply_correction(rally, create_speed_correction(rally, 1, "B1", 100))
    assert [
        (x.reason.text, x.amount)
        for x in postings.find_ledger_lines(rally.db, ledger.get_cash_account(b))
    ][1:] == [
        ("2nd prize, B1", 3000),
        ("Loan payment", -13_000),
        ("Correction: 1st in Custom rally, B1", 700),
        ("Correction: 1st prize, B1", 5000),
        ("Correction: Sponsorship", 25_000),
        ("Correction: 2nd prize, B1", -3000),
    ]
    assert (
        rally.get_balance(ledger.get_cash_account(a)),
        rally.get_balance(get_debt_account(a)),
    ) == (-12_000, 75_000)
    assert settlements.get_settlement(rally.db, rally.event_id).payouts[b].cash == 27_700
    assert rally.db.get_row(Entrant, rally.ids["B1"]).position == 1

    apply_correction(rally, create_speed_correction(rally, 1, "B1", 80))
    assert (
        rally.get_balance(ledger.get_cash_account(a)),
        rally.get_balance(ledger.get_cash_account(b)),
    ) == (15_700, 0)


def test_correction_leaves_later_event_unchanged(campaign):
    first = RallyDriver(campaign, stage_count=1)
    play_stages(first, (90, 80, 60))
    campaign.execute_command(lifecycle.settle_event, event_id=first.event_id)
    second = RallyDriver(campaign)
    play_stages(second, (90, 80, 60))
    original = get_stage(second, 1)
    apply_correction(first, create_speed_correction(first, 1, "C1", 100))
    assert get_stage(second, 1) == original


def test_death_is_reverted_only_by_direct_correction(campaign):
    rally = RallyDriver(campaign)
    gunner = rally.get_vehicle("A1").gunner_id
    rally.play_until_fights(A1=80, B1=80, C1=60)
    rally.submit_answers({answer_keys.get_fate_key(gunner): Fate.COMBAT})
    rally.close_stage()
    apply_correction(rally, create_speed_correction(rally, 1, "A1", NO_START))
    assert rally.get_balance(ledger.get_dead_account(gunner)) == 1
    campaign.undo_step()
    apply_correction(
        rally, Correction(get_stage(rally, 1).id, {answer_keys.get_fate_key(gunner): Fate.UNHURT})
    )
    assert (
        rally.get_balance(ledger.get_dead_account(gunner)),
        rally.get_balance(ledger.get_prestige_account(gunner)),
    ) == (0, 1)


def test_replay_reopens_stage_and_deletes_later_stages(campaign):
    rally = RallyDriver(campaign)
    play_stages(rally, (90, 80, 60), (90, 80, 60), (60, 65, 60))
    apply_correction(rally, create_speed_correction(rally, 1, "B1", 85, replay_from=2))
    assert (rally.result.number, rally.stage_state.closed) == (2, False)
    rally.close_stage()
    assert rally.get_standings()[1] == ("B1", 2, 5241.2)


def test_correction_deletes_action(campaign):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=90, B1=80, C1=60)
    campaign.execute_command(
        rallies.adjust_time, entrant_id=rally.ids["A1"], tenths=6000, reason="Cut a corner"
    )
    rally.close_stage()
    assert rally.get_standings()[0] == ("B1", 1, 2700.0)
    apply_correction(
        rally,
        Correction(
            get_stage(rally, 1).id,
            deleted_action_ids=(rally.db.find_newest_rows(RefereeAction)[0].id,),
        ),
    )
    assert rally.get_standings()[0] == ("A1", 1, 2400.0)


def test_adjustment_leaves_closed_stage_unchanged(campaign):
    rally = RallyDriver(campaign)
    play_stages(rally, (90, 80, 60))
    original = get_stage_state(rally.db, get_stage(rally, 1).id).result
    amounts = {ledger.get_time_account(rally.ids["B1"]): -5400}
    campaign.execute_command(
        adjustments.post_adjustments, event_id=rally.event_id, amounts=amounts, reason="Misread"
    )
    assert rally.get_standings()[0] == ("B1", 1, 2160.0)
    assert rally.result == original


def test_correcting_void_stage_adds_no_fight_or_encounter(campaign):
    rally = RallyDriver(campaign, "A1 B1", encounters=True)
    campaign.execute_command(
        teams.set_opening_balances,
        balances={ledger.get_prestige_account(get_crew_ids(rally, "A1")[0]): 60},
    )
    rally.announce_conditions()
    rally.reveal_speeds(A1=NO_START, B1=NO_START)
    rally.close_stage()
    correction = Correction(
        get_stage(rally, 1).id,
        {answer_keys.get_speed_key(1): 60, answer_keys.get_speed_key(2): 60},
        supplied_answers={
            (1, answer_keys.get_hazard_key(1)): 2,
            (1, answer_keys.get_hazard_key(2)): 2,
        },
    )
    assert [c.text for c in preview_correction(rally, correction).conflicts] == [
        "A1 and B1 would have fought"
    ]
    apply_correction(rally, correction)
    assert (rally.list_fights(), rally.result.encounters) == ([], {})
    assert rally.get_standings() == [("A1", 1, 3600.0), ("B1", 1, 3600.0)]


def test_correcting_damage_die_or_amount_updates_damage(campaign):
    rally = RallyDriver(campaign, "A1 B1")
    enable_damage_tracking(rally, "A1")
    rally.announce_conditions()
    rally.reveal_speeds(A1=100, B1=55)
    rally.roll_hazards(A1=7)
    enter_answers(rally, 1, 5)
    rally.close_stage()
    assert get_vehicle_damage(rally, "A1") == {"front left tire": 5}
    die_correction = Correction(
        get_stage(rally, 1).id, {answer_keys.get_damage_key(1, "dice", "road", 1): (2,)}
    )
    assert preview_correction(rally, die_correction).conflicts == []
    apply_correction(rally, die_correction)
    assert get_vehicle_damage(rally, "A1") == {"front left tire": 2}
    apply_correction(
        rally,
        Correction(
            get_stage(rally, 1).id, {answer_keys.get_damage_key(1, "road", "front left tire"): 4}
        ),
    )
    assert get_vehicle_damage(rally, "A1") == {"front left tire": 4}


def test_correcting_encounter_ending_releases_captives(campaign):
    rally = RallyDriver(campaign, "A1 B1")
    rally.play_until_fights(A1=60, B1=55)
    force_car_encounter(rally, "A1", "Bandits")
    rally.submit_answers({answer_keys.get_ending_key(1): "Crew taken"})
    rally.close_stage()
    apply_correction(
        rally, Correction(get_stage(rally, 1).id, {answer_keys.get_ending_key(1): "Beaten off"})
    )
    assert [rally.get_balance(get_captive_account(seat)) for seat in get_crew_ids(rally, "A1")] == [
        0,
        0,
    ]
    assert rally.get_standings()[0] == ("A1", 1, 3600.0)


def test_changed_hazard_of_untracked_car_is_conflict(campaign):
    rally = RallyDriver(campaign, "A1 B1")
    rally.play_until_fights(A1=60, B1=55)
    rally.close_stage()
    assert [
        c.text
        for c in preview_correction(rally, create_speed_correction(rally, 1, "A1", 130)).conflicts
    ] == ["A1 would have met “Small obstacle”, and keeps the damage of “Nothing”"]


def test_duel_cancelled_by_wreck_is_not_restored_by_correction(campaign):
    set_house_rule(campaign, "switches.merge_meetings", False)
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=60, B1=60, C1=60)
    rally.submit_answers({answer_keys.get_result_key("1-2", 1): Outcome(wrecked=True)})
    assert rally.list_fights() == [["A1", "B1"], ["B1", "C1"]]
    rally.close_stage()
    assert get_crew_prestige(rally, "A1") == [0, 0]
    correction = Correction(
        get_stage(rally, 1).id, {answer_keys.get_result_key("1-2", 1): Outcome()}
    )
    assert [c.text for c in preview_correction(rally, correction).conflicts] == [
        "A1 and C1 would have fought"
    ]
    apply_correction(rally, correction)
    assert rally.list_fights() == [["A1", "B1"], ["B1", "C1"]]


@pytest.mark.parametrize(("prior_stage_count", "expected_prestige"), [(0, [3, 1]), (1, [2, 0])])
def test_correction_deletes_penalty_added_between_stages(
    campaign, prior_stage_count, expected_prestige
):
    """A penalty before stage 1 causes a fight, which the correction keeps."""
    rally = RallyDriver(campaign)
    play_stages(rally, *[(90, 80, 60)] * prior_stage_count)
    campaign.execute_command(
        rallies.adjust_time, entrant_id=rally.ids["A1"], tenths=9000, reason="Jump start"
    )
    play_stages(rally, *[(90, 80, 60)] * (2 - prior_stage_count))
    assert rally.get_standings()[0] == ("B1", 1, 5400.0)
    (action,) = correction_commands.find_stage_adjustments(rally.db, get_stage(rally, 1))
    assert action.text == "Adjust time for A1: +15:00.0, Jump start"
    apply_correction(rally, Correction(get_stage(rally, 1).id, deleted_action_ids=(action.id,)))
    assert rally.get_standings()[0] == ("A1", 1, 4800.0)
    assert get_latest_result(rally.db, rally.event_id).starts[rally.ids["A1"]] == 24_000
    assert get_crew_prestige(rally, "A1") == expected_prestige


def test_withdrawal_deletion_is_atomic(campaign):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=90, B1=80, C1=60)
    campaign.execute_command(rallies.withdraw_entrant, entrant_id=rally.ids["A1"])
    rally.close_stage()
    deletion = Correction(
        get_stage(rally, 1).id,
        deleted_action_ids=(rally.db.find_last_row(RefereeAction.Filter(in_stage=True)).id,),
    )
    apply_correction(rally, deletion)
    assert rally.get_standings()[0] == ("A1", 1, 2400.0)
    campaign.undo_step()
    rally.play_until_fights(B1=80, C1=60)
    with pytest.raises(ValidationError, match="Stage 2 was raced without A1"):
        apply_correction(rally, deletion)


@pytest.mark.parametrize(
    ("original_fate", "corrected_fate", "expected_sponsorship"),
    [(Fate.COMBAT, Fate.UNHURT, 50_000), (Fate.UNHURT, Fate.COMBAT, 0)],
)
def test_corrected_death_updates_sponsorship_after_hiring(
    campaign, original_fate, corrected_fate, expected_sponsorship
):
    rally = RallyDriver(campaign, stage_count=1)
    driver, team = get_crew_ids(rally, "B1")[0], rally.get_vehicle("B1").team_id
    campaign.execute_command(
        teams.set_opening_balances, balances={ledger.get_prestige_account(driver): 10}
    )
    rally.play_until_fights(A1=90, B1=80, C1=60)
    rally.submit_answers({answer_keys.get_fate_key(driver): original_fate})
    rally.close_stage()
    campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    campaign.execute_command(
        characters.hire_character, team_id=team, name="New", points={}, override="A test"
    )
    apply_correction(
        rally,
        Correction(get_stage(rally, 1).id, {answer_keys.get_fate_key(driver): corrected_fate}),
    )
    assert (
        settlements.get_settlement(rally.db, rally.event_id).payouts[team].sponsorship.total
        == expected_sponsorship
    )
    assert (driver in [c.id for c in teams.get_living_characters(rally.db, (team,))]) == (
        corrected_fate is Fate.UNHURT
    )


def test_correction_updates_times_and_preserves_worn_suit(campaign):
    rally = RallyDriver(
        campaign, plan=replace(rallies.create_custom_plan(stage_count=3), jersey=True)
    )
    play_stages(rally, (90, 80, 60))
    suit = "Improved Body Armor"
    campaign.execute_command(
        body_armor.equip_suit, character_id=get_crew_ids(rally, "A1")[0], spare=suit
    )
    correction = create_speed_correction(rally, 1, "A1", 50)
    assert [conflict.text for conflict in preview_correction(rally, correction).conflicts] == [
        f"Later play depends on this (A: {suit} stock)"
    ]
    apply_correction(rally, correction)
    assert rally.get_standings()[0] == ("B1", 1, 2700.0)


def test_replayed_stage_includes_later_penalty(campaign):
    rally = RallyDriver(campaign)
    play_stages(rally, (90, 80, 60))
    campaign.execute_command(
        rallies.adjust_time, entrant_id=rally.ids["C1"], tenths=6000, reason="Late"
    )
    rally.play_until_fights(A1=90, B1=80, C1=60)
    campaign.execute_command(rallies.withdraw_entrant, entrant_id=rally.ids["A1"])
    apply_correction(rally, create_speed_correction(rally, 1, "B1", 75, replay_from=1))
    assert list(rally.result.totals.values()) == [24_000, 28_800, 42_000]
    rally.close_stage()
    assert rally.get_standings() == [("A1", 1, 2400.0), ("B1", 2, 2880.0), ("C1", 3, 4200.0)]


def test_car_withdrawn_between_stages_can_be_reinstated(campaign):
    rally = RallyDriver(campaign)
    play_stages(rally, (90, 80, 60))
    campaign.execute_command(rallies.withdraw_entrant, entrant_id=rally.ids["A1"])
    rally.announce_conditions()
    campaign.execute_command(rallies.reinstate_entrant, entrant_id=rally.ids["A1"])
    assert (rally.get_standings()[0], len(rally.result.starts)) == (("A1", 1, 2400.0), 3)


def test_removing_later_damaging_attack_is_blocking_conflict(campaign):
    chase = ChaseDriver(campaign, "AB", rules=WEAPONS_FREE_RULES)
    chase.pass_checks_and_draw("3S 2C")
    chase.enter_answers("9")  # B gets past a Disaster.
    first = chase.stage_state.stage.id
    chase.start_next_round()
    chase.pass_checks_and_draw("3S KH")
    chase.enter_answers("c", "2", "9")
    correction = Correction(first, {f"turn/{chase.ids['B']}/complication": (3, 3)})
    conflicts = campaign.preview_command(
        correction_commands.evaluate_correction, correction=correction
    ).conflicts
    assert [(c.stage, c.text, c.is_blocking) for c in conflicts] == [
        (2, "This would not have happened: Damage to A: 2 wounds", True)
    ]
