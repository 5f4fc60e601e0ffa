"""Early loan repayment, and the lenders' reprisals against teams in arrears."""

from msgspec import Struct

from rallymarshal.campaign import log
from rallymarshal.campaign.ledger.postings import get_balance
from rallymarshal.campaign.roster import teams
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, TeamId, VehicleId
from rallymarshal.core.money import format_money
from rallymarshal.games.death_rally.commands import characters, clones, garage, roster
from rallymarshal.games.death_rally.commands.transactions import (
    create_posting,
    get_rally_rules,
    record_transaction,
)
from rallymarshal.games.death_rally.rules.accounts import (
    get_arrears_account,
    get_debt_account,
    get_wounds_account,
)
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Team

_REPRISAL_CAUSE = "The lenders' reprisal"


def repay_loan(db: Database, *, team_id: TeamId, amount: int) -> None:
    """Repay `amount`, which reduces arrears first."""
    owed, cash = (
        get_balance(db, account(team_id)) for account in (get_debt_account, ledger.get_cash_account)
    )
    name = db.get_row(Team, team_id).name
    if amount < 1:
        raise ValidationError(f"A repayment must be at least $1, not {format_money(amount)}.")
    if amount > min(owed, cash):
        raise ValidationError(f"{name} owes {format_money(owed)} and has {format_money(cash)}.")
    arrears = min(amount, get_balance(db, get_arrears_account(team_id)))
    explanation = get_rally_rules(db).build_explanation(
        "loan", "Arrears paid" if arrears else "Early repayment"
    )
    postings = [
        create_posting(ledger.get_cash_account(team_id), -amount, explanation),
        create_posting(get_debt_account(team_id), -amount, explanation),
        create_posting(get_arrears_account(team_id), -arrears, explanation),
    ]
    record_transaction(db, team_id, "an entry", f"{name} repays {format_money(amount)}", postings)


def get_default_repayment(db: Database, team_id: TeamId) -> int:
    """Return the arrears, or the whole debt if there are none, limited to the team's cash."""
    cash, owed, arrears = (
        get_balance(db, account(team_id))
        for account in (
            ledger.get_cash_account,
            get_debt_account,
            get_arrears_account,
        )
    )
    return max(min(arrears or owed, cash), 0)


class Reprisal(Struct, frozen=True):
    text: str
    character_id: CharacterId | None = None
    clone: str = ""
    vehicle_id: VehicleId | None = None
    tire: str = ""


def list_reprisals(db: Database, team_id: TeamId) -> list[Reprisal]:
    """Return the reprisals that the referee can choose from. None is applied automatically."""
    if not get_balance(db, get_arrears_account(team_id)):
        return []
    crew, fatal_wounds = (
        roster.get_available_characters(db, (team_id,)),
        get_rally_rules(db).wounds.dead,
    )
    racing_ids = characters.get_racing_character_ids(db, team_id)
    options = [Reprisal("Send a threat")]
    options += [
        Reprisal(f"Destroy a {state} clone of {member.name}", member.id, state)
        for member in crew
        for state in clones.get_clone_counts(db, member.id)
    ]
    for vehicle in teams.get_team_vehicles(db, team_id):
        components = garage.get_components(db, vehicle.id).values()
        tires = [
            component.name
            for component in components
            if component.component_type is garage.ComponentType.TIRE and component.remaining
        ]
        if tires and vehicle.tracked:
            text = f"Slash the {tires[0]} of {vehicle.name}"
            options.append(Reprisal(text, vehicle_id=vehicle.id, tire=tires[0]))
    return options + [
        Reprisal(f"Arrange an accident that wounds {member.name}", member.id)
        for member in crew
        if member.id not in racing_ids
        and get_balance(db, get_wounds_account(member.id)) + 1 < fatal_wounds
    ]


def apply_reprisal(db: Database, *, team_id: TeamId, reprisal: Reprisal) -> None:
    name, character_id = db.get_row(Team, team_id).name, reprisal.character_id
    if reprisal not in list_reprisals(db, team_id):
        raise ValidationError(f"The lenders can't do that to {name} now.")
    log.write_log_entry(
        db, f"{_REPRISAL_CAUSE} on {name}: {reprisal.text}", label=f"An entry for {name}"
    )
    if character_id and reprisal.clone:
        clones.destroy_clone(
            db, character_id=character_id, state=reprisal.clone, cause=_REPRISAL_CAUSE
        )
    elif character_id:
        wounds = get_balance(db, get_wounds_account(character_id)) + 1
        characters.set_wounds(db, character_id=character_id, wounds=wounds, cause=_REPRISAL_CAUSE)
    elif reprisal.vehicle_id:
        remaining_points = (
            garage.get_component(db, reprisal.vehicle_id, reprisal.tire).remaining or 0
        )
        damage = {reprisal.tire: remaining_points}
        garage.apply_damage(
            db, vehicle_id=reprisal.vehicle_id, damage=damage, cause=_REPRISAL_CAUSE
        )
