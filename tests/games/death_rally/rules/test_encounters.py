import pytest

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.corrections.commands import Correction, apply_correction
from rallymarshal.campaign.events.autoplay import play_event, play_stage
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.commands import roll_question
from rallymarshal.campaign.stages.state import get_latest_result, load_stage_input
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import encounters, fights
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.accounts import get_captive_account, get_skill_account
from rallymarshal.games.death_rally.rules.encounter_tables import Effect, EncounterRow
from rallymarshal.games.death_rally.rules.result import Fate
from support.rallies import RallyDriver, set_house_rule
from support.stages import (
    enable_damage_tracking,
    enter_answers,
    force_car_encounter,
    get_crew_ids,
    get_crew_prestige,
    get_member_ids,
    get_open_question,
    get_team_cash,
    get_vehicle_damage,
    snapshot_public_data,
)


@pytest.fixture
def rally(campaign):
    """A rally in which C1 leads and there are no fights."""
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=60, B1=70, C1=80)
    return rally


@pytest.fixture
def duel(campaign):
    rally = RallyDriver(campaign)
    enable_damage_tracking(rally, "B1", armor=5)
    rally.play_until_fights(A1=60, B1=60, C1=80)
    return rally


def submit_ending(rally, car, ending):
    rally.submit_answers({answer_keys.get_ending_key(rally.ids[car]): ending})


def list_pending_texts(rally):
    return [item.text for item in list_pending_items(rally.db)]


def set_driver_prestige(rally, car, points):
    account = ledger.get_prestige_account(get_crew_ids(rally, car)[0])
    rally.campaign.execute_command(teams.set_opening_balances, balances={account: points})


@pytest.mark.parametrize(
    ("name", "expected_start"),
    [
        ("Bandits", '20" behind B1, at 80 mph'),
        ("Punks", '20" behind B1, at 80 mph'),
        ("Local ace", '24" ahead of A1, oncoming at 55 mph, closing at 115 mph'),
        ("Terrorists", '12" ahead of A1, which comes on at 60 mph'),
        ("Barricade", ""),
    ],
)
def test_fight_encounter_joins_existing_fight_at_approach_distance(duel, name, expected_start):
    assert force_car_encounter(duel, "B1", name).start == expected_start
    assert [(card.fight.cars, card.encounters) for card in duel.result.fights] == [((1, 2), (2,))]


@pytest.mark.parametrize("name", ["Bandits", "Local ace", "Punks"])
def test_solo_encounter_fight_awards_prestige(rally, name):
    force_car_encounter(rally, "A1", name)
    rally.close_stage()
    assert get_crew_prestige(rally, "A1") == [1, 1]
    assert rally.get_standings()[2] == ("A1", 3, 3600)


@pytest.mark.parametrize(
    ("ending", "dead_balance", "prestige"), [("Crew taken", 0, 0), ("Bodies taken", 1, -2)]
)
def test_bandit_victory_captures_crew(rally, ending, dead_balance, prestige):
    """Survivors gain 1 prestige for the fight and lose 1 for surrendering."""
    force_car_encounter(rally, "A1", "Bandits")
    submit_ending(rally, "A1", ending)
    rally.close_stage()
    for character_id in get_crew_ids(rally, "A1"):
        accounts = (
            get_captive_account(character_id),
            ledger.get_dead_account(character_id),
            ledger.get_prestige_account(character_id),
        )
        assert [rally.get_balance(account) for account in accounts] == [1, dead_balance, prestige]
    assert rally.get_standings()[2] == ("A1", 3, 6257.1)


def test_wreck_by_bandits_proposes_capture_ending(rally):
    force_car_encounter(rally, "A1", "Bandits")
    rally.run_stage_command(fights.toggle_wrecked, fight_id="e1", car=1)
    enter_answers(rally, "played")
    assert (get_open_question(rally).key, get_open_question(rally).default) == (
        "encounter/1/ending",
        "Crew taken",
    )


def test_barricade_accepts_kit_rolls_and_turning_back_costs_prestige(rally):
    force_car_encounter(rally, "A1", "Barricade")
    with pytest.raises(ValidationError, match="2d6 can't roll 13"):
        enter_answers(rally, 13)
    enter_answers(rally, 7, 14, 3, 8, 2)
    kit = {"Barrier counters": 7, "Grenades": 14, "LAWs": 3, "VLAWs": 8, "SMGs": 2}
    assert rally.result.encounters[1].kit == kit
    submit_ending(rally, "A1", "Turn back")
    rally.close_stage()
    assert get_crew_prestige(rally, "A1") == [-5, -5]
    assert rally.result.unfinished == {1: "barricade: turn back"}


def test_turning_back_after_injury_awards_fight_prestige(rally):
    force_car_encounter(rally, "A1", "Barricade")
    enter_answers(rally, 7, 14, 3, 8, 2)
    rally.submit_answers({answer_keys.get_fate_key(get_crew_ids(rally, "A1")[0]): "injured"})
    submit_ending(rally, "A1", "Turn back")
    rally.close_stage()
    assert get_crew_prestige(rally, "A1") == [-4, -4]


def test_one_roll_fills_kit_and_default_ending_finishes_stage(rally):
    force_car_encounter(rally, "A1", "Barricade")
    rally.run_stage_command(roll_question, key=get_open_question(rally).key)
    assert len(rally.result.encounters[1].kit) == 5
    rally.close_stage()
    assert (get_crew_prestige(rally, "A1"), rally.result.unfinished) == ([1, 1], {})


def test_mine_is_pending_until_detonation_before_fight(duel):
    force_car_encounter(duel, "B1", "Limpet mine")
    assert list_pending_texts(duel) == ["Limpet mine under B1: it goes off as its fight begins"]
    assert [q.key for q in duel.stage_state.context.open_questions] == [
        "encounter/2/blast",
        "result/1-2/done",
    ]
    enter_answers(duel, 6)
    assert (list_pending_texts(duel), get_vehicle_damage(duel, "B1")) == (
        ["B1: 2 damage got through the underbody armor"],
        {"underbody armor": 5},
    )
    assert duel.stage_state.context.notices == [
        "B1: the limpet mine does 7 to the underbody.",
        "B1: 2 damage gets through the underbody armor, for you to place.",
    ]


def test_mine_detonates_at_stage_end_without_fight(duel):
    force_car_encounter(duel, "C1", "Limpet mine")
    assert list_pending_texts(duel) == ["Limpet mine under C1: it goes off at the end of the stage"]
    enter_answers(duel, "played", 3)
    assert duel.stage_state.context.notices == ["C1: the limpet mine does 4 to the underbody."]
    assert get_vehicle_damage(duel, "C1") == {}


def test_public_view_never_includes_mine(duel):
    duel.close_stage()
    baseline_view = snapshot_public_data(duel)
    duel.campaign.undo_step()
    force_car_encounter(duel, "B1", "Limpet mine")
    with pytest.raises(ValidationError, match="never shown"):
        duel.run_stage_command(encounters.reveal_encounter, car=2)
    enter_answers(duel, 4)
    duel.close_stage()
    assert snapshot_public_data(duel) == baseline_view


@pytest.mark.parametrize(
    "name", ["Bandits", "Barricade", "TV report", "Pleased sponsor", "Drunken fans"]
)
def test_encounter_is_private_until_revealed(duel, name):
    before = snapshot_public_data(duel)
    force_car_encounter(duel, "B1", name)
    force_car_encounter(duel, "C1", name)
    assert snapshot_public_data(duel) == before
    duel.run_stage_command(encounters.reveal_encounter, car=3)
    assert {
        car: encounter.row.name
        for car, encounter in snapshot_public_data(duel)[0].event.result.encounters.items()
    } == {3: name}


def test_tv_report_awards_prestige_to_living_team_members(rally):
    force_car_encounter(rally, "A1", "TV report")
    team = get_member_ids(rally, "A1")
    rally.run_stage_command(fights.set_fates, fates={team[1]: Fate.MUNDANE})
    rally.close_stage()
    assert [rally.get_balance(ledger.get_prestige_account(member)) for member in team] == [
        1,
        -3,
        1,
        1,
        1,
        1,
    ]


def test_romance_awards_driver_five_prestige_unless_overridden(rally):
    force_car_encounter(rally, "A1", "Celebrity romance")
    force_car_encounter(rally, "B1", "Celebrity romance")
    rally.submit_answers({next(a.key for a in rally.result.awards if a.encounter == 2): 2})
    rally.close_stage()
    assert (get_crew_prestige(rally, "A1"), get_crew_prestige(rally, "B1")) == ([5, 0], [2, 0])
    assert get_latest_result(rally.db, rally.event_id, published=True).awards == rally.result.awards


@pytest.mark.parametrize(("pays_once", "expected_payment"), [(False, 20_000), (True, 10_000)])
def test_sponsor_challenge_pays_on_stage_close(campaign, pays_once, expected_payment):
    set_house_rule(campaign, "switches.challenge_pays_once", pays_once)
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=60, B1=60, C1=80)
    for car in ("A1", "C1"):
        force_car_encounter(rally, car, "Sponsor's challenge")
    assert list_pending_texts(rally)[0] == "Sponsor's challenge to A: paid when stage 1 closes"
    assert get_team_cash(rally, "A1") == 10_000
    rally.close_stage()
    # A1's crew fought. C1's driver gains only by the leader's award.
    assert (get_team_cash(rally, "A1"), get_team_cash(rally, "C1"), list_pending_texts(rally)) == (
        10_000 + expected_payment,
        20_000,
        [],
    )


def test_pleased_sponsor_pays_immediately_for_net_rally_prestige(campaign):
    rally = RallyDriver(campaign)
    set_driver_prestige(rally, "A1", 9)
    rally.play_until_fights(A1=60, B1=70, C1=80)
    force_car_encounter(rally, "A1", "TV report")
    rally.run_stage_command(
        fights.set_fates, fates={get_crew_ids(rally, car)[1]: Fate.COMBAT for car in ("A1", "B1")}
    )
    rally.close_stage()
    rally.play_until_fights(A1=60, B1=70, C1=80)
    for car in ("A1", "B1"):
        force_car_encounter(rally, car, "Pleased sponsor")
    assert (get_team_cash(rally, "A1"), get_team_cash(rally, "B1")) == (13_000, 10_000)
    rally.close_stage()
    assert get_team_cash(rally, "A1") == 13_000


def test_stopping_for_drunken_fans_awards_prestige_and_ends_stage(rally):
    force_car_encounter(rally, "A1", "Drunken fans")
    with pytest.raises(ValidationError, match="how it ends for A1"):
        rally.close_stage()
    enter_answers(rally, "stop")
    rally.close_stage()
    assert (get_crew_prestige(rally, "A1"), rally.get_standings()[2]) == ([1, 1], ("A1", 3, 6257.1))


def test_shooting_drunken_fans_awards_skill_and_costs_prestige(rally):
    accounts = [
        get_skill_account(s, n)
        for s in get_crew_ids(rally, "A1")
        for n in ("Driver", "Gunner", "Handgunner")
    ]
    before = [rally.get_balance(account) for account in accounts]
    force_car_encounter(rally, "A1", "Drunken fans")
    enter_answers(rally, "shoot", "n", "y", "y", "n", 1, 4)
    rally.close_stage()
    gains = [
        rally.get_balance(account) - previous
        for account, previous in zip(accounts, before, strict=True)
    ]
    assert (gains, get_crew_prestige(rally, "A1")) == ([1, 0, 1, 0, 1, 0], [-1, -4])
    assert rally.result.unfinished == {}


def test_terrorist_kills_award_prestige_per_character(duel):
    force_car_encounter(duel, "B1", "Terrorists")
    enter_answers(duel, "played", 0, 2, 1)
    with pytest.raises(ValidationError, match="total of 7 exceeds the maximum of 6"):
        enter_answers(duel, 4)
    enter_answers(duel, 3)
    duel.close_stage()
    assert (get_crew_prestige(duel, "A1"), get_crew_prestige(duel, "B1")) == ([1, 3], [2, 4])


@pytest.mark.parametrize(("name", "prestige"), [("Terrorists", 1), ("Punks", 3)])
def test_dice_fight_awards_no_kill_for_enemies_on_foot(rally, name, prestige):
    force_car_encounter(rally, "A1", name)
    enter_answers(rally, "s", 12, 2)
    rally.close_stage()
    assert get_crew_prestige(rally, "A1") == [prestige, prestige]


def test_custom_encounter_is_evaluated_and_published(rally):
    before = snapshot_public_data(rally)
    row = EncounterRow(
        name="none", text="Toll", fight=True, effects=(Effect(2), Effect(-500, "cash"))
    )
    rally.run_stage_command(encounters.set_custom_encounter, car=1, row=row)
    assert snapshot_public_data(rally) == before
    rally.close_stage()
    assert (get_crew_prestige(rally, "A1"), get_team_cash(rally, "A1")) == ([3, 3], 9500)
    assert snapshot_public_data(rally)[0].event.result.encounters[1].row == row


def test_replacing_encounter_clears_previous_answers(rally):
    force_car_encounter(rally, "A1", "Bandits")
    submit_ending(rally, "A1", "Crew taken")
    enter_answers(rally, "played")
    encounter = force_car_encounter(rally, "A1", "Punks")
    assert (encounter.row.name, encounter.revealed, rally.result.fights[0].done) == (
        "Punks",
        False,
        False,
    )
    rally.run_stage_command(encounters.force_encounter, car=1, name=None)
    assert rally.result.encounters == {}


def test_custom_encounter_table_allows_other_dice_and_duplicate_names(campaign):
    rows = [
        {"upto": 5, "name": "Ambush", "text": "Left"},
        {"upto": 20, "name": "Ambush", "text": "Right"},
    ]
    set_house_rule(campaign, "encounters", rows)
    set_house_rule(campaign, "encounter_dice", "1d20")
    with pytest.raises(ValidationError, match="isn't dice"):
        set_house_rule(campaign, "encounter_dice", "many")
    rally = RallyDriver(campaign, encounters=True)
    set_driver_prestige(rally, "A1", 5)
    set_driver_prestige(rally, "B1", 5)
    rally.play_until_fights(A1=60, B1=70, C1=80)
    enter_answers(rally, 12, 1, 12, 19)
    rally.close_stage()
    assert [encounter.row.text for encounter in rally.result.encounters.values()] == [
        "Left",
        "Right",
    ]


def test_autoplay_completes_every_encounter(campaign):
    cars = [f"{team}{n}" for team in "ABCDEF" for n in (1, 2)][:11]
    rally = RallyDriver(campaign, " ".join(cars))
    rally.play_until_fights(**{car: 60 + index % 7 for index, car in enumerate(cars)})
    table = load_stage_input(rally.db, rally.stage_state.stage).rules.encounters
    for car, row in zip(cars, table, strict=True):
        force_car_encounter(rally, car, row.name)
    campaign.execute_command(play_stage, event_id=rally.event_id)
    public_result = get_latest_result(rally.db, rally.event_id, published=True)
    assert (len(rally.result.encounters), len(public_result.encounters)) == (11, 10)
    assert (public_result.totals, public_result.awards) == (
        rally.result.totals,
        rally.result.awards,
    )
    campaign.execute_command(play_event, event_id=rally.event_id)
    assert audit_campaign(rally.db) == []


def test_revealed_encounter_persists_when_roll_changes(campaign):
    rally = RallyDriver(campaign, encounters=True)
    set_driver_prestige(rally, "A1", 5)
    rally.play_until_fights(A1=60, B1=70, C1=80)
    enter_answers(rally, 12, 7)
    rally.run_stage_command(encounters.reveal_encounter, car=1)
    rally.submit_answers({answer_keys.get_encounter_key(1, "table"): 8})
    assert rally.result.encounters[1].row.name == "TV report"
    assert rally.stage_state.context.notices == [
        "A1's encounter was revealed as TV report. E sets another."
    ]


def test_speed_correction_preserves_encounters_and_damage_in_all_stages(campaign):
    rally = RallyDriver(campaign, encounters=True)
    enable_damage_tracking(rally, "C1")
    rally.announce_conditions()
    rally.reveal_speeds(A1=60, B1=70, C1=100)
    rally.roll_hazards(C1=12)
    enter_answers(rally, "1234")
    first_stage_id = rally.stage_state.stage.id
    rally.close_stage()
    set_driver_prestige(rally, "C1", 1)
    rally.play_until_fights(A1=60, B1=60, C1=80)
    enter_answers(rally, 12, 2)  # Only the leader's +1 reaches 13.
    submit_ending(rally, "C1", "Crew taken")
    rally.close_stage()
    campaign.execute_command(
        apply_correction, correction=Correction(first_stage_id, {answer_keys.get_speed_key(3): 65})
    )
    assert list(get_vehicle_damage(rally, "C1").values()) == [1, 2, 3, 4]
    assert rally.result.unfinished == {3: "bandits: crew taken"}
    assert rally.get_balance(get_captive_account(get_crew_ids(rally, "C1")[0])) == 1
    assert audit_campaign(rally.db) == []


def test_void_first_stage_has_no_leader(campaign):
    rally = RallyDriver(campaign, "A1 B1", encounters=True)
    rally.announce_conditions()
    rally.reveal_speeds(A1="no start", B1="no start")
    rally.close_stage()
    rally.play_until_fights(A1=60, B1=55)
    assert [question.key for question in rally.stage_state.context.open_questions] == ["close"]


def test_pleased_sponsor_ignores_prestige_from_outside_rally(campaign):
    rally = RallyDriver(campaign)
    rally.play_until_fights(A1=80, B1=70, C1=60)
    rally.close_stage()
    set_driver_prestige(rally, "A1", 21)  # 1 as leader, plus an opening balance of 20.
    rally.play_until_fights(A1=80, B1=70, C1=60)
    force_car_encounter(rally, "A1", "Pleased sponsor")
    assert get_team_cash(rally, "A1") == 11_000


def test_kill_of_enemy_on_foot_is_rejected(rally):
    force_car_encounter(rally, "A1", "Terrorists")
    with pytest.raises(ValidationError, match="on foot"):
        rally.run_stage_command(fights.toggle_kill, fight_id="e1", car=1, victim=None)
