"""Stages of eight cars played by keys alone, and how many keys they took."""

from rallymarshal.campaign.roster import teams
from rallymarshal.core import ledger
from rallymarshal.games.death_rally.rules.event_tables import EventPlan, StagePlan
from rallymarshal.games.death_rally.rules.result import Step
from support.rallies import RallyDriver


def start_eight_car_rally(driver, campaign, **terms):
    """Each crew is famous enough to check for encounters, as in any campaign under way."""
    rally = RallyDriver(campaign, "A1 A2 B1 B2 C1 C2 D1 D2", encounters=True, **terms)
    prestige_balances = {
        ledger.get_prestige_account(rally.get_vehicle(car).driver_id): 5 for car in rally.ids
    }
    campaign.execute_command(teams.set_opening_balances, balances=prestige_balances)
    driver.window.set_campaign(campaign)
    driver.press_keys("Enter")
    driver.key_press_count = 0
    return rally


def count_keys_with_auto_rolls(driver, campaign):
    """The keys of each of four stages, on a good road in good weather so that nobody is hurt."""
    plan = EventPlan("Fine day", (StagePlan(road="Good road", weather="Good"),) * 4)
    rally, counts = start_eight_car_rally(driver, campaign, plan=plan), []
    for index in range(4):
        driver.key_press_count = 0
        driver.press_keys(*["Enter"] * bool(index), "Space", "Enter")
        driver.enter_texts(*range(100, 108)[:: -1 if index else 1], "")
        while driver.result.step is not Step.CLOSE:
            driver.press_keys(
                "Shift+Space"
                if driver.race_window.input_controller.question.answer_type.rollable
                else "Enter"
            )
        driver.press_keys("Ctrl+Enter")
        assert rally.stage_state.closed
        counts.append(driver.key_press_count)
    return counts


def count_keys_with_typed_rolls(driver, campaign):
    """The keys of a stage with one fight and a wreck, and as many two-digit rolls as not."""
    rally = start_eight_car_rally(driver, campaign)
    driver.enter_texts(10, 3, 1, "", 100, 101, 100, 102, 103, 104, 105, 106, "", *[10, 7] * 8)
    driver.press_keys("2", "W", "Enter", "Ctrl+Enter")
    assert rally.result.unfinished == {rally.ids["B1"]: "wrecked"}
    assert rally.stage_state.closed
    return driver.key_press_count
