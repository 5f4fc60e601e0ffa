import pytest

from rallymarshal.campaign import notes
from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.roster import deletion
from rallymarshal.car_wars.vehicles import Part
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.commands import clones, garage, stock
from rallymarshal.storage import rows
from support.paddock import PaddockDriver
from support.rallies import RallyDriver

ROW_TYPES = (
    rows.Team,
    rows.Character,
    rows.Vehicle,
    rows.Balance,
    rows.LedgerLine,
    rows.RefereeAction,
    rows.Spare,
    rows.Note,
)


def read_all_rows(db):
    return [db.find_rows(row_type) for row_type in ROW_TYPES]


def test_deleting_unraced_team_removes_all_rows_and_is_undoable(campaign):
    PaddockDriver(campaign)
    before, paddock = read_all_rows(campaign.db), PaddockDriver(campaign, name="B")
    paddock.execute_command(clones.order_clone, character_id=paddock.driver_id)
    paddock.execute_command(stock.buy_spares, team_id=paddock.team_id, part=Part("MG", price=1000))
    paddock.execute_command(garage.apply_damage, vehicle_id=paddock.vehicle_id, damage={"MG": 1})
    paddock.execute_command(
        notes.save_note,
        note=rows.Note(text="Hm", team_id=paddock.team_id, character_id=paddock.driver_id),
    )
    rows_with_team = read_all_rows(paddock.db)
    paddock.execute_command(deletion.remove_team, team_id=paddock.team_id)
    assert (read_all_rows(paddock.db), audit_campaign(paddock.db)) == (before, [])
    campaign.undo_step()
    assert read_all_rows(paddock.db) == rows_with_team


def test_deleting_vehicle_posts_refund(campaign):
    paddock = PaddockDriver(campaign)
    paddock.execute_command(garage.apply_damage, vehicle_id=paddock.vehicle_id, damage={"MG": 1})
    paddock.execute_command(deletion.remove_vehicle, vehicle_id=paddock.vehicle_id, refund=300)
    assert (paddock.db.find_rows(rows.Vehicle), paddock.cash, audit_campaign(paddock.db)) == (
        (),
        50_300,
        [],
    )


def test_deleting_entered_team_or_vehicle_is_rejected(campaign):
    paddock = PaddockDriver(campaign)
    RallyDriver(campaign, "A1")
    with pytest.raises(ValidationError, match=r"history of Custom rally\. Sell"):
        paddock.execute_command(deletion.remove_vehicle, vehicle_id=paddock.vehicle_id)
    with pytest.raises(ValidationError, match="Retire it instead"):
        paddock.execute_command(deletion.remove_team, team_id=paddock.team_id)
