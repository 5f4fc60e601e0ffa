"""Plays the demo campaign and captures each screenshot of the manual."""

from PySide6.QtTest import QTest

from rallymarshal.campaign.events.autoplay import create_default_chooser, play_stage
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.stages.commands import ROLL, open_stage
from rallymarshal.core.dice import create_rng
from rallymarshal.storage.rows import EventState
from rallymarshal_ui.shell.application import start_application
from support.projector import render_all_scenes
from support.tracker import TrackerDriver
from support.window_driver import WindowDriver

# For each game: the minimum entry count before the capture, and the step at which to capture.
CAPTURE_POINTS = {
    "death-race": (90, "road"),
    "deaths-chase": (85, "turns"),
    "neon-burn": (45, "eliminate"),
}


def capture_screenshots():
    _application, window = start_application(None, demo=True)
    window.showNormal()
    window.resize(1366, 768)
    driver, session = WindowDriver(window), window.session

    def capture_window():
        QTest.qWait(200)
        return window.grab()

    driver.press_keys("Enter")
    yield "stage-sheet", capture_window()
    driver.press_keys("Ctrl+2", "2")
    yield "garage", capture_window()
    driver.press_keys("Ctrl+8", "G", "Enter")
    yield "designer", capture_window()
    driver.press_keys("Ctrl+3")
    yield "charts", capture_window()
    driver.press_keys("Ctrl+1")
    rally_id = session.event_id
    session.run_command(play_stage, event_id=rally_id)
    yield "projector", render_all_scenes(session.campaign, rally_id, (1366, 768))["live"]
    while session.current_event.state is EventState.OPEN:
        session.run_command(play_stage, event_id=rally_id)
    driver.press_keys("Enter")
    yield "settlement", capture_window()
    driver.press_keys("Ctrl+Enter")

    play_duel_until_shot(window)
    yield "tracker", capture_window()
    driver.press_keys("Esc", "Esc")

    for game, (entry_count, step) in CAPTURE_POINTS.items():
        start_event = get_adapter(game).start_auto_event
        session.show_event(
            session.campaign.execute_command(start_event, game, create_rng("manual", game))
        )
        input_controller = driver.race_window.input_controller
        while (
            entry_count > 0
            or not input_controller.question
            or input_controller.question.step != step
        ):
            entry_count -= 1
            make_next_entry(session, input_controller)
        if game == "death-race":
            victims = [p.tag for p in session.result.pieces.values() if p.tag and p.in_play]
            for racer, victim in zip("1314", victims, strict=False):
                driver.press_keys("R", racer, victim)
        yield game, capture_window()
    window.close()


def play_duel_until_shot(window):
    """Play one turn between two stock designs, and open the form for the next shot."""
    driver = TrackerDriver(window)
    dialog = driver.trigger_menu_item("New duel")
    for row, name in zip(dialog.rows, ("Leveret", "Sirocco"), strict=True):
        row.source.setCurrentText(name)
    dialog.accept()
    driver.resolve_questions()
    driver.press_keys("2", "+", "Enter", "F", "Tab", "Tab", "3", "Enter")
    while question := driver.question:
        driver.enter_texts(10 if question.answer_type.get_input_hint() == "2d6" else 4)
    driver.press_keys("Ctrl+Enter")
    driver.resolve_questions()
    driver.press_keys("F")


def make_next_entry(session, input_controller):
    stage_state = session.stage_state
    if stage_state.closed:
        session.campaign.execute_command(open_stage, event_id=stage_state.event.id)
        return
    value = create_default_chooser(session.db, stage_state.stage)(
        stage_state.result, input_controller.question
    )
    if value is ROLL:
        input_controller.roll_question()
    else:
        input_controller.submit_answer(value)
