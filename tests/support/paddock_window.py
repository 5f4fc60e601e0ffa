"""Drives the Paddock page and the rallies around it by keys."""

from PySide6.QtWidgets import QComboBox

from rallymarshal.games.death_rally.rules.result import Step
from rallymarshal.storage.rows import EventState


def get_paddock_page(driver):
    return driver.window.workspace.pages["paddock"]


def fill_dialog(driver, *texts):
    """Replace the text of successive fields with texts, then submit. None skips a field."""
    for index, text in enumerate(texts):
        driver.press_keys(*["Tab"] * bool(index))
        if text is not None:
            driver.press_keys(
                *["Ctrl+A"] * (not isinstance(driver.dialog.focusWidget(), QComboBox))
            )
            driver.type_text(text)
    driver.press_keys("Enter")
    assert driver.dialog is None, driver.dialog.error_label.text()


def start_rally(driver, event):
    driver.press_keys("Ctrl+N")
    driver.type_text(event)
    driver.press_keys("Enter")
    assert driver.session.current_event.name.startswith(event)


def play_until_fights(driver, *speeds, checks=()):
    """Play to the fights step. Encounter rolls come from checks, and all other rolls are 2."""
    driver.press_keys(*["Enter"] * driver.session.stage_state.closed, "Space", "Enter")
    driver.enter_texts(*speeds, "")
    checks = list(checks)
    while driver.result.step in (Step.HAZARDS, Step.ENCOUNTERS):
        if not driver.race_window.input_controller.question.answer_type.rollable:
            driver.press_keys("Enter")
        else:
            driver.enter_texts(
                checks.pop(0) if checks and driver.result.step is Step.ENCOUNTERS else 2
            )


def close_stage(driver):
    for _ in range(10):
        if driver.result.step is not Step.CLOSE:
            driver.press_keys(
                "Space"
                if driver.race_window.input_controller.question.answer_type.rollable
                else "Enter"
            )
    driver.press_keys("Ctrl+Enter")
    assert driver.session.stage_state.closed, driver.message


def settle_rally(driver):
    driver.press_keys("Enter", "Ctrl+Enter")
    assert driver.session.current_event.state is EventState.SETTLED
