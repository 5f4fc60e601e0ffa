"""The combat tracker: its key counts, the time of an entry, and the size of a fight."""

import statistics

from msgspec.structs import replace
from PySide6.QtWidgets import QApplication

from benchmarks.playing import WindowHarness
from benchmarks.table import Measurement, compute_p95
from rallymarshal.campaign.service import Campaign
from rallymarshal.car_wars.combat import actions
from rallymarshal.car_wars.combat.enums import ManeuverType
from rallymarshal.car_wars.combat.setup import PersonSetup
from rallymarshal.games.death_rally.commands import encounters
from rallymarshal.games.death_rally.commands.tracked_fights import play
from rallymarshal_ui.shell.main_window import MainWindow
from support.combat import LINKED_GUNS, create_car, create_weapon
from support.tracked_fights import create_armed_rally
from support.tracker import BACK_GUNS, TrackerDriver

TURN_COUNT, VEHICLE_COUNT, SIZED_TURN_COUNT = 60, 12, 20
SAMPLE_COUNT = 3
"""How many times the first and the last turn are played and undone."""


def create_lasting_cars(count):
    """Return a line of cars with enough armor, shots and HC to fight for TURN_COUNT turns."""
    cars = []
    for number in range(1, count + 1):
        parts = [
            create_weapon(p.name, p.loads[0].stats, p.location, 99) if p.loads else p
            for p in (BACK_GUNS if number == 1 else LINKED_GUNS)
        ]
        name = f"Car {number}"
        car = create_car(1, -7 * (number - 1), parts=parts, armor=900, hc=12)
        cars.append(replace(car, id=number, name=name, side=name, crew=(PersonSetup(name + "'s"),)))
    return cars


def play_timed_turn(harness, driver, name):
    """Two cars change speed, maneuver twice and fire. Return the number of undo steps."""
    tracker, controller = driver.screen.tracker, driver.race_window.input_controller
    speed = 65 if driver.fight.combatants[1].state.speed == 60 else 60
    bends = [actions.Maneuver(number, ManeuverType.BEND) for number in (1, 2)]
    entries = [
        *(actions.ChangeSpeed(number, speed) for number in (1, 2)),
        *(*bends, actions.NextPhase()) * 2,
        *(actions.Fire(number, "Link", 3 - number) for number in (1, 2)),
        actions.FinishTurn(),
    ]
    changes = []
    harness.campaign.listeners.append(changes.append)
    for action in entries:
        harness.measure_operation(name, lambda action=action: tracker.submit_action(action))
        while question := driver.question:
            if question.answer_type.rollable:
                harness.measure_operation(name, controller.roll_question)
            else:
                controller.submit_answer(question.default)
    harness.campaign.listeners.pop()
    return len(changes)


def sample_turn(harness, driver, name):
    for _ in range(SAMPLE_COUNT):
        for _ in range(play_timed_turn(harness, driver, name)):
            harness.campaign.undo_step()


def measure_encounter_keys(environment):
    window = MainWindow()
    window.showNormal()
    campaign = Campaign.create_file(environment.create_temp_path(".rally"), seed="test")
    window.set_campaign(campaign)
    driver, rally = TrackerDriver(window), create_armed_rally(campaign, "A1", encounters=True)
    rally.play_until_fights(A1=60)
    rally.run_stage_command(encounters.force_encounter, car=rally.ids["A1"], name="Bandits")
    driver.session.show_event(rally.event_id)
    driver.resolve_rolls()
    driver.press_keys("V")
    driver.key_press_count = 0
    driver.press_keys("T", "Shift+Space")
    assert (driver.screen.title.text(), driver.question) == ("Turn 1 · phase 1", None)
    label = "From a revealed encounter to its first phase"
    yield Measurement(label, driver.key_press_count, 3, 1, unit="keys")
    driver.key_press_count = 0
    driver.press_keys("Ctrl+Enter")
    while driver.fight.turn == 1 and driver.question:
        driver.press_keys("Space" if driver.question.answer_type.rollable else "Enter")
    assert driver.fight.turn == 2
    label = "A straight turn against automatic bandits"
    yield Measurement(label, driver.key_press_count, 1, 1, unit="keys")
    window.close()


def run_benchmarks(environment):
    _application = QApplication.instance() or QApplication([])
    harness = WindowHarness(environment, "twelve")
    driver, campaign = TrackerDriver(harness.window), harness.campaign

    for is_typed, label, goal in ((False, "the product's dice", 35), (True, "typed dice", 60)):
        driver.open_duel()
        driver.play_typical_turn(is_typed=is_typed)
        assert driver.fight.turn == 2
        yield Measurement(f"A typical turn, {label}", driver.key_press_count, goal, 1, unit="keys")
    driver.open_duel(has_curves=True)
    driver.press_keys("Ctrl+Enter")
    assert driver.fight.turn == 2
    yield Measurement("A straight turn", driver.key_press_count, 1, 1, unit="keys")

    yield from measure_encounter_keys(environment)

    size = campaign.file.path.stat().st_size
    driver.open_duel(*create_lasting_cars(2))
    for turn_index in range(SIZED_TURN_COUNT):
        play_timed_turn(harness, driver, "entry")
        if turn_index % 5 == 0:
            harness.measure_baseline()
    kilobytes = (campaign.file.path.stat().st_size - size) / 1000
    yield Measurement("A two-car fight of 20 typical turns", kilobytes, 100, 1, unit="KB")
    megabytes = environment.get_campaign_path("long").stat().st_size / 1e6 + 200 * kilobytes / 1000
    yield Measurement("The long campaign plus 200 such fights", megabytes, 100, 1, unit="MB")
    floor, p95 = harness.get_median_time("floor"), compute_p95(harness.times["entry"])
    yield Measurement("An entry in a fight, p95", p95, floor, 1, "floor")
    p95 = compute_p95(harness.projector_times["entry"])
    yield Measurement("An entry in a fight: projector painted, p95", p95, floor, 2, "floor")

    driver.open_duel(*create_lasting_cars(VEHICLE_COUNT), reflexes=[1], is_arena=True)
    driver.resolve_questions()
    sample_turn(harness, driver, "first")
    event_id = harness.session.event_id
    harness.window.show_page("season")
    while driver.fight.turn < TURN_COUNT:
        shots = [actions.Fire(number, "Link", number - 1) for number in (3, 4)]
        for action in (*shots, actions.FinishTurn()):
            campaign.execute_command(play.submit_fight_action, event_id=event_id, action=action)
            campaign.execute_command(play.roll_fight_dice, event_id=event_id, accept_proposals=True)
    harness.window.show_page("race")
    play_timed_turn(harness, driver, "warm-up")
    sample_turn(harness, driver, "last")
    first, last = (statistics.median(harness.times[name]) for name in ("first", "last"))
    yield Measurement("An entry in turn 60 with 12 vehicles", last, first, 1.2, "turn 1")
    harness.close()
