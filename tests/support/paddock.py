"""Drives one team's paddock through the real commands."""

from msgspec.structs import replace

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.car_wars.vehicles import (
    FACES,
    Armor,
    Design,
    Part,
    Tire,
    VehicleKind,
    get_wheel_names,
)
from rallymarshal.core import ledger
from rallymarshal.games.death_rally.commands import new_teams, roster
from rallymarshal.storage.rows import Vehicle

DESIGN = Design(
    tires=dict.fromkeys(get_wheel_names(VehicleKind.CAR), Tire("Solid", 12, 500)),
    armor=dict.fromkeys(FACES, Armor(20)),
    parts=(Part("MG", "weapon", 3, 1000, 20), Part("Large plant", "power plant", 10, 2000)),
)


class PaddockDriver:
    """Team A, with the tracked car A1. Its four support crew are Mechanic +2."""

    def __init__(self, campaign, cash=50_000, name="A", style=""):
        self.execute_command, self.db = campaign.execute_command, campaign.db
        cars = [new_teams.QuickCar(f"{name}1", 3)]
        self.team_id = self.execute_command(
            new_teams.add_quick_team, name=name, cash=cash, cars=cars, style=style
        )
        car = replace(
            teams.get_team_vehicles(self.db, self.team_id)[0], design=DESIGN, tracked=True
        )
        self.vehicle_id = self.execute_command(
            roster.save_vehicle, vehicle=replace(car, cost=20_000)
        )
        self.driver_id, self.gunner_id, *self.support_ids = (
            c.id for c in teams.get_living_characters(self.db, (self.team_id,))
        )

    @property
    def vehicle(self):
        return self.db.get_row(Vehicle, self.vehicle_id)

    @property
    def cash(self):
        return self.get_balance(ledger.get_cash_account(self.team_id))

    def get_balance(self, account):
        return postings.get_balance(self.db, account)

    def set_balance(self, account, amount):
        self.execute_command(teams.set_opening_balances, balances={account: amount})


def list_pending_types(paddock):
    return [item.kind for item in list_pending_items(paddock.db)]
