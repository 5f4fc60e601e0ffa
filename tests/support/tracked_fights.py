"""Drives tracked fights through the real commands."""

from rallymarshal.campaign.stages.commands import submit_answers
from rallymarshal.car_wars.combat import actions
from rallymarshal.car_wars.vehicles import FACES, Armor, Location
from rallymarshal.games.death_rally.commands.tracked_fights import figures, play, queries, start
from support.rallies import RallyDriver

FIGURES = figures.VehicleFigures(
    weight=4500,
    top_speed=100,
    acceleration=10,
    armor=dict.fromkeys(FACES, Armor(20)),
    tire_dp=9,
    weapons={
        "Front gun": figures.WeaponFigures("machine-gun", Location.FRONT),
        "Back gun": figures.WeaponFigures("machine-gun", Location.BACK),
    },
)


def create_armed_rally(campaign, cars="A1 B1", **options):
    """Return a rally whose cars each have FIGURES."""
    rally = RallyDriver(campaign, cars, **options)
    for car in cars.split():
        vehicle_id = rally.get_vehicle(car).id
        campaign.execute_command(
            figures.supply_vehicle_figures, vehicle_id=vehicle_id, figures=FIGURES
        )
    return rally


class FightDriver:
    def __init__(self, campaign, event_id):
        self.campaign, self.event_id = campaign, event_id

    @classmethod
    def start_in_rally(cls, rally, index=0, reflexes=(4, 2)):
        """Track the fight at index. The reflex rolls put combatant 1 in front."""
        fight_id = rally.result.fights[index].fight.id
        driver = cls(
            rally.campaign, rally.run_stage_command(start.start_tracked_fight, fight_id=fight_id)
        )
        driver.answer_questions(*reflexes)
        driver.run_command(play.roll_fight_dice)
        return driver

    @property
    def live(self):
        return queries.get_live_fight(self.campaign.db, self.event_id)

    def run_command(self, command, **arguments):
        return self.campaign.execute_command(command, event_id=self.event_id, **arguments)

    def answer_questions(self, *values):
        for value in values:
            live = self.live
            self.campaign.execute_command(
                submit_answers, stage_id=live.turn_state.stage.id, values={live.question.key: value}
            )

    def submit_action(self, action, *values):
        """Submit action, answer its first questions with values, and roll or accept the rest."""
        self.run_command(play.submit_fight_action, action=action, roll_dice=not values)
        self.answer_questions(*values)
        if self.live.question:
            self.run_command(play.roll_fight_dice, accept_proposals=True)

    def finish_turn(self):
        self.submit_action(actions.FinishTurn())
