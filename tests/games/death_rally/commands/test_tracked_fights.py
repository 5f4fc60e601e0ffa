import random
from contextlib import suppress

import pytest
from msgspec.structs import replace

from rallymarshal.campaign import event_index, notes
from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.corrections.commands import Correction, apply_correction
from rallymarshal.campaign.events import lifecycle, prizes
from rallymarshal.campaign.events.autoplay import play_stage
from rallymarshal.campaign.rules import versions
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import evaluate_rules, load_stored_result
from rallymarshal.car_wars.combat import actions
from rallymarshal.car_wars.combat.enums import ManeuverType
from rallymarshal.car_wars.combat.tables import CombatRules
from rallymarshal.car_wars.vehicles import Armor, Location
from rallymarshal.core.errors import OverrideRequiredError, ValidationError
from rallymarshal.core.ledger import get_dead_account, get_prestige_account
from rallymarshal.games.death_rally.commands import body_armor, designs, garage
from rallymarshal.games.death_rally.commands.tracked_fights import (
    combatants,
    figures,
    joining,
    play,
    queries,
    start,
)
from rallymarshal.games.death_rally.commands.tracked_fights.combatants import FightEntry
from rallymarshal.games.death_rally.rules import accounts, answer_keys
from rallymarshal.games.death_rally.rules.fights import PLAYED, describe_outcome
from rallymarshal.games.death_rally.rules.result import Fight
from rallymarshal.storage.rows import Event, LedgerLine, Note, RefereeAction, Stage
from support.exports import render_export, update_vehicle
from support.files import dump_tables
from support.rallies import RallyDriver
from support.state_machine.fighting import pick_action
from support.tracked_fights import FIGURES, FightDriver, create_armed_rally

SHOT = actions.Fire(2, "Front gun", 1, distance=2)
DAMAGE_KEY = "1/2/Front gun/damage"


@pytest.fixture
def rally(campaign):
    rally = create_armed_rally(campaign)
    rally.play_until_fights(A1=60, B1=60)
    return rally


@pytest.fixture
def fight(rally):
    """B1 has hit the back of A1 for 5, and turn 2 is open."""
    fight = FightDriver.start_in_rally(rally)
    fight.submit_action(SHOT, 12, 5)
    fight.finish_turn()
    return fight


def get_back_damage(rally):
    return rally.get_balance(accounts.get_damage_account(rally.get_vehicle("A1").id, "back armor"))


def correct_turn(fight, number, values=None, **fields):
    turn = fight.campaign.db.find_last_row(Stage.Filter(event_id=fight.event_id, number=number))
    fight.campaign.execute_command(
        apply_correction, correction=Correction(turn.id, values or {}, **fields)
    )


def start_encounter(campaign, name):
    """Return a rally in which A1 meets the encounter with name, and its tracked fight."""
    rally = create_armed_rally(campaign, "A1", encounters=True)
    rally.play_until_fights(A1=60)
    car = rally.ids["A1"]
    key = answer_keys.get_encounter_key(car, "forced")
    rally.submit_answers({key: name})
    event_id = rally.run_stage_command(
        start.start_tracked_fight, fight_id=answer_keys.get_solo_fight_id(car), roll_dice=True
    )
    return rally, FightDriver(campaign, event_id)


def test_finished_fight_reaches_the_ledger(rally, fight):
    victim, winner = rally.get_vehicle("A1"), rally.get_vehicle("B1")
    driver, gunner = fight.live.fight.combatants[1].crew
    fight.submit_action(actions.ApplyDamage(1, 1, item=driver.name))
    fight.submit_action(actions.ApplyDamage(1, 3, item=gunner.name))
    fight.submit_action(actions.Surrender(1, to=2))
    fight.submit_action(actions.EndFight())
    assert rally.result.fights[0].done
    rally.close_stage()
    assert get_back_damage(rally) == 5
    assert rally.get_balance(accounts.get_shots_fired_account(winner.id, "Front gun")) == 1
    assert rally.get_balance(accounts.get_wounds_account(victim.driver_id)) == 1
    assert rally.get_balance(get_dead_account(victim.gunner_id)) == 1
    assert rally.get_balance(accounts.get_kills_account(winner.gunner_id)) == 1
    crew = victim.driver_id, victim.gunner_id, winner.driver_id, winner.gunner_id
    assert [rally.get_balance(get_prestige_account(c)) for c in crew] == [-1, -2, 4, 3]
    assert rally.get_standings() == [("B1", 1, 3600), ("A1", 2, 7200)]
    assert [event.id for event in event_index.list_events(rally.db)] == [rally.event_id]
    assert audit_campaign(rally.db) == []


def test_getaway_makes_the_follower_yield(rally, fight):
    fight.submit_action(actions.MoveMarker(1, position=100))
    fight.submit_action(actions.Getaway(is_yield=True))
    rally.close_stage()
    assert rally.get_standings() == [("A1", 1, 3600), ("B1", 2, 3660)]
    assert rally.get_balance(get_prestige_account(rally.get_vehicle("A1").gunner_id)) == 0


def test_starting_twice_returns_the_same_event(rally, fight):
    assert rally.run_stage_command(start.start_tracked_fight, fight_id="1-2") == fight.event_id
    assert fight.live.terms.link.stage_id == rally.stage_state.stage.id


def test_rejected_action_stores_nothing(campaign, fight):
    fight.submit_action(actions.ChangeSpeed(1, 65))
    before = dump_tables(campaign)
    with pytest.raises(ValidationError, match="speed"):
        fight.submit_action(actions.ChangeSpeed(1, 70))
    with pytest.raises(OverrideRequiredError, match="accelerates by at most 10"):
        fight.submit_action(actions.ChangeSpeed(2, 90))
    assert dump_tables(campaign) == before


def test_fight_resumes_in_mid_phase(campaign, fight):
    fight.run_command(play.submit_fight_action, action=SHOT)
    fight.answer_questions(12)
    with pytest.raises(ValidationError, match="Still open: Damage of Front gun"):
        fight.finish_turn()
    with Campaign.open_snapshot(campaign.file.path) as reopened:
        live = queries.get_live_fight(reopened.db, fight.event_id)
        assert (live.fight.turn, live.question.key) == (2, DAMAGE_KEY)
        assert live.fight.state == fight.live.fight.state


def test_ending_is_one_undo_step(campaign, rally, fight):
    fight.submit_action(actions.EndFight())
    assert get_back_damage(rally) == 5
    campaign.undo_step()
    assert (get_back_damage(rally), rally.result.fights[0].done) == (0, False)
    assert not fight.live.is_over


def test_direct_result_keeps_the_damage_so_far(rally, fight):
    fight.run_command(play.submit_fight_action, action=SHOT)
    fight.answer_questions(12, 3)
    rally.submit_answers({answer_keys.get_done_key("1-2"): PLAYED})
    assert fight.live.is_over
    assert get_back_damage(rally) == 8


def test_automatic_stage_play_stops_the_fight(campaign, rally, fight):
    campaign.execute_command(play_stage, event_id=rally.event_id)
    assert (get_back_damage(rally), queries.list_open_fights(rally.db)) == (5, ())


def test_correction_replays_later_turns_and_updates_the_summary(rally, fight):
    correct_turn(fight, 1, {DAMAGE_KEY: 2})
    assert fight.live.fight.combatants[1].get_remaining_dp("back armor") == 18
    fight.submit_action(actions.EndFight())
    correct_turn(fight, 1, {DAMAGE_KEY: 4})
    assert get_back_damage(rally) == 4
    rally.close_stage()
    with pytest.raises(ValidationError, match="stage 1 is closed"):
        correct_turn(fight, 1, {DAMAGE_KEY: 1})


def test_removing_the_ending_reopens_the_fight(rally, fight):
    fight.submit_action(actions.EndFight())
    action_ids = (rally.db.find_last_row(RefereeAction.Filter(kind="end")).id,)
    with pytest.raises(ValidationError, match="no longer legal"):
        correct_turn(fight, 2, deleted_action_ids=action_ids)
    correct_turn(fight, 2, deleted_action_ids=action_ids, replay_from=2)
    assert (get_back_damage(rally), rally.result.fights[0].done) == (0, False)
    assert not fight.live.is_over


def test_replaying_the_stage_counts_the_summary_once(campaign, rally):
    driver_id = rally.get_vehicle("A1").driver_id
    suit = next(suit for suit in body_armor.list_suits_for_sale(rally.db) if suit.dp == 6)
    campaign.execute_command(
        body_armor.update_body_armor, character_id=driver_id, suit=suit, override="Test"
    )
    fight = FightDriver.start_in_rally(rally, reflexes=(6, 1))
    fight.submit_action(SHOT, 12, 5)
    person = fight.live.fight.combatants[1].crew[0].setup
    fight.submit_action(actions.ApplyDamage(1, 2, item=person.armor_name))
    fight.submit_action(actions.EndFight())
    rally.close_stage()
    for replay_from in (None, 1):
        correction = Correction(rally.stage_state.stage.id, replay_from=replay_from)
        campaign.execute_command(apply_correction, correction=correction)
    rally.close_stage()
    assert get_back_damage(rally) == 5
    assert body_armor.get_worn_suit(rally.db, driver_id).hits == 2


@pytest.mark.parametrize("removal", ["abandon", "end the rally", "edit the plan"])
def test_removed_fight_leaves_no_rows(campaign, rally, fight, removal):
    if removal == "abandon":
        fight.run_command(play.abandon_fight)
    elif removal == "end the rally":
        campaign.execute_command(lifecycle.end_event, event_id=rally.event_id)
    else:
        rally.submit_answers({answer_keys.PLAN: ()})
    assert [event.id for event in rally.db.find_rows(Event)] == [rally.event_id]
    assert (get_back_damage(rally), audit_campaign(rally.db)) == (0, [])


def test_abandoned_fight_keeps_its_notes(campaign, rally, fight):
    note = Note(text="Check the ram plate", event_id=fight.event_id, stage_number=1)
    campaign.execute_command(notes.save_note, note=note)
    campaign.execute_command(prizes.set_prizes, event_id=fight.event_id, prizes=[])
    fight.run_command(play.abandon_fight)
    (kept,) = rally.db.find_rows(Note)
    assert (kept.text, notes.format_note_subject(rally.db, kept)) == (note.text, "The campaign")
    assert audit_campaign(rally.db) == []


def test_fight_survives_a_retyped_hazard_roll(rally, fight):
    rally.submit_answers({answer_keys.get_hazard_key(1): None})
    fight.submit_action(SHOT, 12, 1)
    rally.submit_answers({answer_keys.get_hazard_key(2): 3})
    rally.submit_answers({answer_keys.get_hazard_key(1): 3})
    fight.submit_action(actions.EndFight())
    assert get_back_damage(rally) == 6


def test_later_fight_starts_from_the_earlier_damage(campaign):
    rally = create_armed_rally(campaign, "A1 B1 C1")
    rally.play_until_fights(A1=60, B1=60, C1=60)
    rally.submit_answers({answer_keys.PLAN: (Fight("1-2", (1, 2)), Fight("1-3", (1, 3)))})
    first = FightDriver.start_in_rally(rally)
    first.submit_action(SHOT, 12, 5)
    with pytest.raises(ValidationError, match="A1 is still in another fight"):
        FightDriver.start_in_rally(rally, 1)
    first.submit_action(actions.EndFight())
    second = FightDriver.start_in_rally(rally, 1)
    assert second.live.fight.combatants[1].get_remaining_dp("back armor") == 15
    with pytest.raises(ValidationError, match="A1 has started a later fight"):
        correct_turn(first, 1, {DAMAGE_KEY: 2})
    second.submit_action(SHOT, 12, 4)
    second.submit_action(actions.EndFight())
    assert get_back_damage(rally) == 9


def test_snow_tires_reduce_hc_and_the_weather_difficulty(campaign):
    rally = create_armed_rally(campaign)
    campaign.execute_command(update_vehicle, vehicle=rally.get_vehicle("A1"), snow_tires=True)
    rally.announce_conditions(weather="Heavy snow", climate="arctic")
    rally.reveal_speeds(A1=20, B1=20)
    rally.roll_hazards()
    fight = FightDriver.start_in_rally(rally)
    for number in (1, 2):
        fight.submit_action(actions.Maneuver(number, ManeuverType.BEND))
    events = [event for event in fight.live.fight.events if event.kind == "maneuver"]
    assert [event.amount for event in events] == [2, 4]
    assert [c.hc for c in fight.live.terms.setup.combatants] == [2, 3]


def test_lost_bandit_fight_proposes_capture(campaign):
    rally, fight = start_encounter(campaign, "Bandits")
    assert len(fight.live.fight.combatants) == 7
    fight.submit_action(actions.Surrender(2, to=1))
    fight.submit_action(actions.Surrender(1, to=3))
    fight.submit_action(actions.EndFight())
    assert rally.stage_state.first_open_question.default == "Crew taken"
    assert [kill.victim for kill in rally.result.fights[0].outcomes[1].kills] == [None]


@pytest.mark.parametrize(
    ("name", "tally"), [("Drunken fans", "Fans killed"), ("Terrorists", "Terrorists killed")]
)
def test_people_killed_on_foot_are_tallied(campaign, name, tally):
    rally, fight = start_encounter(campaign, name)
    fight.submit_action(actions.Fire(1, "Front gun", 2, modifier=20), 12, 6)
    fight.submit_action(actions.EndFight())
    assert rally.result.encounters[1].tallies[tally][rally.get_vehicle("A1").gunner_id] == 1


def test_duel_changes_no_garage(campaign, rally):
    design, line_count = designs.list_library_designs(rally.db)[0], rally.db.count_rows(LedgerLine)
    entries = [FightEntry(rally.get_vehicle("A1").id), FightEntry(design)]
    duel = FightDriver(
        campaign, campaign.execute_command(start.start_duel, entries=entries, roll_dice=True)
    )
    assert [event.id for event in queries.list_open_fights(rally.db)] == [duel.event_id]
    duel.submit_action(
        actions.Join(combatants.build_joining_combatant(rally.db, duel.event_id, entries[1]))
    )
    assert duel.live.fight.combatants[3].name == f"{design.name} (2)"
    duel.submit_action(actions.ApplyDamage(1, 7, Location.BACK))
    duel.submit_action(actions.EndFight())
    assert (queries.list_open_fights(rally.db), rally.db.count_rows(LedgerLine)) == ((), line_count)
    assert b"A1: back armor -7" in render_export(campaign, "fights", ".md", referee=True)


def test_house_rule_applies_to_a_fight(campaign, rally):
    campaign.execute_command(
        versions.set_house_rule, rules_type=CombatRules, path="road.starting_gap", value=10
    )
    assert FightDriver.start_in_rally(rally).live.fight.combatants[2].state.position == -11


def test_supplied_figures_complete_a_manual_vehicle(campaign):
    rally = RallyDriver(campaign, "A1")
    vehicle = rally.get_vehicle("A1")
    assert figures.find_missing_figures(vehicle).numbers == ("weight", "top_speed", "acceleration")
    campaign.execute_command(figures.supply_vehicle_figures, vehicle_id=vehicle.id, figures=FIGURES)
    assert not figures.find_missing_figures(rally.get_vehicle("A1"))
    assert garage.get_component(rally.db, vehicle.id, "back armor").loss == 0


def test_public_report_ignores_unhit_armor_and_unfired_weapons(tmp_path):
    weapons = FIGURES.weapons | {"Back gun": figures.WeaponFigures("laser", Location.BACK)}
    outputs = []
    for changes in (FIGURES, replace(FIGURES, armor={"front": Armor(3)}, weapons=weapons)):
        with Campaign.create_in_memory(tmp_path / "pair.rally", seed="1") as campaign:
            rally = create_armed_rally(campaign)
            campaign.execute_command(
                figures.supply_vehicle_figures,
                vehicle_id=rally.get_vehicle("A1").id,
                figures=changes,
            )
            rally.play_until_fights(A1=60, B1=60)
            fight = FightDriver.start_in_rally(rally)
            fight.submit_action(SHOT, 12, 5)
            fight.finish_turn()
            public_fight = queries.get_public_fight(campaign.db, fight.event_id)
            fight.submit_action(actions.EndFight())
            rally.close_stage()
            exports = [render_export(campaign, kind, ".md") for kind in ("fights", "report")]
            outputs.append([*exports, public_fight])
    assert outputs[0] == outputs[1]
    assert b"Phase 1: A1 takes 5 on the back" in outputs[0][0]
    assert b"15 left" not in outputs[0][0]


@pytest.mark.parametrize("seed", range(3))
def test_random_fight_replays_and_undoes_to_nothing(campaign, rally, seed):
    before, undo_label, rng = dump_tables(campaign), campaign.undo_label, random.Random(seed)
    fight = FightDriver.start_in_rally(rally)
    for _ in range(50):
        with suppress(ValidationError):
            fight.submit_action(pick_action(rng, fight.live.fight))
    if not fight.live.is_over:
        fight.run_command(play.stop_fight)
    for turn in rally.db.find_rows(Stage.Filter(event_id=fight.event_id)):
        assert evaluate_rules(rally.db, turn)[0] == load_stored_result(rally.db, turn)
    for combatant in fight.live.fight.combatants.values():
        vehicle_id = rally.get_vehicle(combatant.name).id
        loss = rally.get_balance(accounts.get_damage_account(vehicle_id, "front armor"))
        assert 20 - loss == combatant.get_remaining_dp("front armor")
    assert audit_campaign(rally.db) == []
    while campaign.undo_label != undo_label:
        campaign.undo_step()
    assert dump_tables(campaign) == before


@pytest.fixture
def large_rally(campaign):
    """A1 fights B1, C1 fights D1, and E1 has no fight."""
    rally = create_armed_rally(campaign, "A1 B1 C1 D1 E1")
    rally.play_until_fights(A1=60, B1=60, C1=55, D1=55, E1=50)
    return rally


def join_car(rally, fight, car):
    action = actions.Join(start.build_joining_car(rally.db, fight.event_id, rally.ids[car]))
    fight.submit_action(action)
    return action


def list_joinable_names(fight):
    return [car.name for car in joining.list_joinable_cars(fight.campaign.db, fight.live)]


def test_results_of_joined_car_reach_the_ledger(large_rally):
    rally, fight = large_rally, FightDriver.start_in_rally(large_rally)
    vehicle = rally.get_vehicle("E1")
    assert join_car(rally, fight, "E1").setup.speed == 50
    assert rally.list_fights() == [["A1", "B1", "E1"], ["C1", "D1"]]
    fight.submit_action(actions.Fire(3, "Front gun", 2, distance=2), 12, 5)
    fight.finish_turn()
    fight.submit_action(actions.ApplyDamage(3, 7, Location.BACK))
    driver = fight.live.fight.combatants[3].crew[0]
    fight.submit_action(actions.ApplyDamage(3, 1, item=driver.name))
    fight.submit_action(actions.Surrender(2, to=3))
    fight.submit_action(actions.EndFight())
    rally.close_stage()
    assert rally.get_balance(accounts.get_damage_account(vehicle.id, "back armor")) == 7
    assert rally.get_balance(accounts.get_shots_fired_account(vehicle.id, "Front gun")) == 1
    assert rally.get_balance(accounts.get_wounds_account(vehicle.driver_id)) == 1
    assert rally.get_balance(accounts.get_kills_account(vehicle.gunner_id)) == 1
    assert rally.get_balance(get_prestige_account(vehicle.gunner_id)) == 3
    assert audit_campaign(rally.db) == []


def test_joined_car_can_be_wrecked_in_an_encounter(campaign):
    rally = create_armed_rally(campaign, "A1 B1", encounters=True)
    rally.play_until_fights(A1=60, B1=50)
    checks = rally.stage_state.context.open_questions
    rally.submit_answers({q.key: 2 for q in checks if q.step == "encounters"})
    rally.submit_answers({answer_keys.get_encounter_key(rally.ids["A1"], "forced"): "Bandits"})
    fight = FightDriver.start_in_rally(rally, reflexes=())
    number = join_car(rally, fight, "B1").setup.id
    fight.submit_action(actions.SetValue(number, actions.Field.WRECKED, 1))
    fight.submit_action(actions.EndFight())
    assert rally.result.unfinished == {rally.ids["B1"]: "wrecked"}


def test_car_joins_only_once(large_rally):
    fight = FightDriver.start_in_rally(large_rally)
    assert list_joinable_names(fight) == ["C1", "D1", "E1"]
    action = join_car(large_rally, fight, "E1")
    fight.submit_action(actions.Leave(3))
    assert list_joinable_names(fight) == ["C1", "D1"]
    with pytest.raises(ValidationError, match="That car can't join"):
        fight.submit_action(actions.Join(replace(action.setup, id=4)))
    entry = FightEntry(large_rally.get_vehicle("E1").id)
    with pytest.raises(ValidationError, match="only as a car of that stage"):
        combatants.build_joining_combatant(large_rally.db, fight.event_id, entry)


def test_car_of_a_later_tracked_fight_cannot_join(large_rally):
    first, second = (FightDriver.start_in_rally(large_rally, index) for index in (0, 1))
    assert list_joinable_names(second) == ["E1"]
    second.submit_action(actions.EndFight())
    assert list_joinable_names(first) == ["E1"]


def test_joined_car_cannot_start_its_own_fight_until_the_first_is_discarded(large_rally):
    fight = FightDriver.start_in_rally(large_rally)
    join_car(large_rally, fight, "C1")
    with pytest.raises(ValidationError, match="C1 is still in another fight"):
        FightDriver.start_in_rally(large_rally, 1)
    fight.run_command(play.abandon_fight)
    assert large_rally.list_fights() == [["A1", "B1"], ["C1", "D1"]]


@pytest.mark.parametrize(
    ("victor", "expected_report"),
    [(2, "A1 and B1 fight: A1 surrenders to B1"), (None, "A1 and B1 fight: A1 surrenders")],
)
def test_surrender_is_not_reported_as_a_wreck(rally, victor, expected_report):
    fight, car = FightDriver.start_in_rally(rally), rally.ids["A1"]
    fight.submit_action(actions.Surrender(1, to=victor))
    fight.submit_action(actions.EndFight())
    assert describe_outcome(rally.result.fights[0].outcomes[car], str) == "surrendered"
    assert rally.result.unfinished == {car: "surrendered"}
    assert expected_report in [message.text for message in rally.stage_state.context.messages]
