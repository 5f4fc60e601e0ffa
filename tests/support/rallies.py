"""Drives a small Death Rally through the real commands."""

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.rules import versions
from rallymarshal.campaign.stages import commands as stage_commands
from rallymarshal.campaign.stages import state as stage_state
from rallymarshal.games.death_rally.commands import new_teams, rallies
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.fights import PLAYED
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.rows import Entrant, Team, Vehicle


def set_house_rule(campaign, path, value):
    campaign.execute_command(versions.set_house_rule, rules_type=Rules, path=path, value=value)


class RallyDriver:
    """Cars are named like `A1`, for team A. Each has HC 3, Driver +2 and a gunner."""

    def __init__(self, campaign, cars="A1 B1 C1", stage_count=3, plan=None, encounters=False):
        self.campaign, self.db = campaign, campaign.db
        if not encounters:
            set_house_rule(campaign, "switches.encounters", False)
        existing_teams = {team.name for team in self.db.find_rows(Team)}
        for team in dict.fromkeys(car[0] for car in cars.split() if car[0] not in existing_teams):
            quick_cars = [new_teams.QuickCar(car, 3) for car in cars.split() if car[0] == team]
            campaign.execute_command(
                new_teams.add_quick_team, name=team, cash=10_000, cars=quick_cars
            )
        vehicles = {vehicle.name: vehicle.id for vehicle in self.db.find_rows(Vehicle)}
        self.event_id = campaign.execute_command(
            rallies.start_rally,
            plan=plan or rallies.create_custom_plan(stage_count=stage_count),
            vehicle_ids=[vehicles[car] for car in cars.split()],
        )
        self.ids = {
            info.name: info.id
            for info in entrants.get_entrant_infos(self.db, self.event_id).values()
        }
        self.names = {car: name for name, car in self.ids.items()}

    @property
    def stage_state(self):
        return stage_state.get_latest_stage_state(self.db, self.event_id)

    @property
    def result(self):
        return self.stage_state.result

    def get_vehicle(self, car):
        return self.db.get_row(Vehicle, self.db.get_row(Entrant, self.ids[car]).vehicle_id)

    def get_balance(self, account):
        return postings.get_balance(self.db, account)

    def run_stage_command(self, command, **arguments):
        return self.campaign.execute_command(
            command, stage_id=self.stage_state.stage.id, **arguments
        )

    def submit_answers(self, values):
        self.run_stage_command(stage_commands.submit_answers, values=values)

    def announce_conditions(self, miles=60, road="Good road", weather="Good", climate="temperate"):
        if self.stage_state.closed:
            self.campaign.execute_command(stage_commands.open_stage, event_id=self.event_id)
        settings = {answer_keys.CLIMATE: climate, answer_keys.MILES: miles, answer_keys.ROAD: road}
        self.submit_answers(settings | {answer_keys.WEATHER: weather, answer_keys.ANNOUNCE: True})

    def reveal_speeds(self, **speeds):
        self.submit_answers(
            {answer_keys.get_speed_key(self.ids[car]): mph for car, mph in speeds.items()}
        )
        self.submit_answers({answer_keys.REVEAL: True})

    def roll_hazards(self, **rolls):
        """Submit the hazard rolls by car name. The default roll is 2."""
        self.submit_answers(
            {
                answer_keys.get_hazard_key(car): rolls.get(self.names[car], 2)
                for car in self.result.speeds
            }
        )

    def get_drivable_key(self, car):
        """Return the key of the drivable question for car's current hazard."""
        return answer_keys.get_drivable_key(
            self.ids[car], self.result.hazards[self.ids[car]].row.name
        )

    def play_until_fights(self, **speeds):
        """Play 60 miles of good road up to the fights."""
        self.announce_conditions()
        self.reveal_speeds(**speeds)
        self.roll_hazards()

    def list_fights(self):
        played_fights = (card.fight for card in self.result.fights if not card.fight.peaceful)
        return [[self.names[car] for car in fight.cars] for fight in played_fights]

    def close_stage(self):
        """End each open fight with its current result, and close the stage."""
        open_fights = [c.fight for c in self.result.fights if not c.done and not c.fight.peaceful]
        self.submit_answers({answer_keys.get_done_key(fight.id): PLAYED for fight in open_fights})
        self.run_stage_command(stage_commands.close_stage)

    def get_standings(self):
        """Return (name, position, total in seconds) for each car."""
        return [
            (self.names[row.entrant], row.position, row.total and row.total / 10)
            for row in stage_state.get_standings(self.db, self.event_id)
        ]
