"""Changes to the stored setup of a stage that is already locked."""

from msgspec.structs import replace

from rallymarshal.campaign.ledger.postings import get_balances
from rallymarshal.campaign.stages.snapshots import replace_stage_setup
from rallymarshal.campaign.stages.state import load_stage_input, load_stored_result
from rallymarshal.core.ledger import OwnerType, get_prestige_account
from rallymarshal.games.death_rally.rules.setup import Setup
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Entrant, Stage, Vehicle


def record_prestige_adjustments(db: Database, stage: Stage) -> None:
    """Store the prestige posted since the open `stage` was locked, for the sponsor's challenge."""
    stage_input = load_stage_input(db, stage)
    setup: Setup = stage_input.setup
    balances, adjustments = get_balances(db, OwnerType.CHARACTER, setup.people), {}
    for character_id in setup.people:
        account = get_prestige_account(character_id)
        if change := balances.get(account, 0) - stage_input.balances.get(account, 0):
            adjustments[character_id] = change
    if adjustments != setup.prestige_adjustments:
        replace_stage_setup(db, stage, replace(setup, prestige_adjustments=adjustments))


def correct_off_road_hcs(db: Database, original: Stage) -> None:
    """Copy each corrected off-road HC to its vehicle and later stages, unless edited since."""
    if original.result is None:
        return
    corrected_hcs = load_stored_result(db, db.get_row(Stage, original.id)).off_road_hcs
    for entrant_id, old_hc in load_stored_result(db, original).off_road_hcs.items():
        if (hc := corrected_hcs.get(entrant_id, old_hc)) == old_hc:
            continue
        vehicle = db.get_row(Vehicle, db.get_row(Entrant, entrant_id).vehicle_id or 0)
        if vehicle.hc_off_road == old_hc:
            db.update_row(vehicle, hc_off_road=hc)
        for stage in db.find_rows(Stage.Filter(event_id=original.event_id)):
            setup: Setup = load_stage_input(db, stage).setup
            car = setup.cars.get(entrant_id)
            if stage.number > original.number and car and car.hc_off_road == old_hc:
                cars = setup.cars | {entrant_id: replace(car, hc_off_road=hc)}
                replace_stage_setup(db, stage, replace(setup, cars=cars))
