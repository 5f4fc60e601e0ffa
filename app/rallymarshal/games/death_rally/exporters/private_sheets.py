"""Builds one team's private sheets, from no other team's rows and no unrevealed encounter."""

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.state import list_open_stage_states
from rallymarshal.core import ledger
from rallymarshal.core.explanations import Unit
from rallymarshal.core.ledger import OwnerType
from rallymarshal.exporters.document import (
    Amount,
    Block,
    BoxTrack,
    CellValue,
    Chapter,
    Document,
    Panel,
    Table,
)
from rallymarshal.games.death_rally.commands import body_armor, characters, clones, garage, stock
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.exporters import record_sheets
from rallymarshal.games.death_rally.rules import accounts, skills
from rallymarshal.games.death_rally.rules.result import StageResult
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import CampaignInfo, Character, Team, Vehicle

_CREW_COLUMNS = ["Name", "Seat", "Skills (points)", "Prestige", "Kills", "Clones"]


def build_private_sheets(db: Database, team: Team) -> Document:
    """Return a page for team, and one for each of its vehicles."""
    vehicles = teams.get_team_vehicles(db, team.id)
    seats = {vehicle.gunner_id: f"Gunner, {vehicle.name}" for vehicle in vehicles}
    seats |= {vehicle.driver_id: f"Driver, {vehicle.name}" for vehicle in vehicles}
    members = db.find_rows(Character.Filter(team_id=team.id, dismissed=False))
    money = {
        "Cash": _compute_known_cash(db, team),
        "Debt": postings.get_balance(db, accounts.get_debt_account(team.id)),
        "Arrears": postings.get_balance(db, accounts.get_arrears_account(team.id)),
    }
    crew_rows = [_build_crew_row(db, member, seats.get(member.id, "Support")) for member in members]
    spare_rows: list[list[CellValue]] = [
        [name, count, ""] for name, count in stock.get_stock_counts(db, team.id).items()
    ]
    blocks: list[Block] = [
        record_sheets.build_figure_grid({k: Amount(n, Unit.MONEY) for k, n in money.items()}),
        Table("Crew", _CREW_COLUMNS, crew_rows, ruled=True),
        Table(
            "Spares", ["Part", "In stock", "Used"], [*spare_rows, *[["", None, ""]] * 3], ruled=True
        ),
    ]
    chapters = [
        Chapter(team.name, f"Team {team.number}", blocks, team.colour),
        *(_build_vehicle_sheet(db, team, vehicle) for vehicle in vehicles),
    ]
    campaign_name = db.get_row(CampaignInfo, 1).name
    return Document("Team sheets", campaign_name, False, chapters, recipient=team.name)


def _compute_known_cash(db: Database, team: Team) -> int:
    """Return the cash balance without the payments of unrevealed encounters."""
    account = ledger.get_cash_account(team.id)
    cash = postings.get_balance(db, account)
    for stage_state in list_open_stage_states(db, Rules.game):
        result: StageResult = stage_state.result
        cash -= sum(
            payment.amount
            for payment in result.payments
            if payment.account == account
            and payment.is_immediate
            and payment.encounter
            and not result.encounters[payment.encounter].revealed
        )
    return cash


def _format_skills(db: Database, member: Character) -> str:
    rules = get_rally_rules(db)
    points_by_skill = characters.get_skill_points(db, member.id, published=True)
    texts = []
    for skill, points in sorted(points_by_skill.items(), key=lambda item: (-item[1], item[0])):
        level = skills.get_skill_level(rules, points, skill)
        texts.append(f"{skill} {skills.format_skill_level(level)} ({points})")
    return ", ".join(texts)


def _build_crew_row(db: Database, member: Character, seat: str) -> list[CellValue]:
    balances = postings.get_balances(db, OwnerType.CHARACTER, (member.id,), published=True)
    if ledger.get_dead_account(member.id) in balances:
        seat = "Dead"
    elif accounts.get_captive_account(member.id) in balances:
        seat = "Held for ransom"
    return [
        member.name,
        seat,
        _format_skills(db, member),
        balances.get(ledger.get_prestige_account(member.id), 0),
        balances.get(accounts.get_kills_account(member.id), 0),
        ", ".join(f"{n} {state}" for state, n in clones.get_clone_counts(db, member.id).items()),
    ]


def _build_occupant_panel(db: Database, member: Character, seat: str) -> Panel:
    wound_count = postings.get_balance(db, accounts.get_wounds_account(member.id))
    tracks = [BoxTrack("DP", get_rally_rules(db).wounds.dead, wound_count)]
    if suit := body_armor.get_worn_suit(db, member.id):
        tracks.append(BoxTrack(suit.part.name, suit.part.dp, suit.hits))
    return Panel(f"{seat}: {member.name}", _format_skills(db, member), tracks)


def _build_vehicle_sheet(db: Database, team: Team, vehicle: Vehicle) -> Chapter:
    balances = postings.get_balances(db, OwnerType.VEHICLE, (vehicle.id,))
    damage, shots_fired = (
        {a.detail: n for a, n in balances.items() if a == get_account(vehicle.id, a.detail)}
        for get_account in (accounts.get_damage_account, garage.get_shots_fired_account)
    )
    living_members = {member.id: member for member in teams.get_living_characters(db, (team.id,))}
    occupants = [
        _build_occupant_panel(db, living_members[character_id], seat)
        for seat, character_id in (("Driver", vehicle.driver_id), ("Gunner", vehicle.gunner_id))
        if character_id in living_members
    ]
    blocks: list[Block] = [
        record_sheets.build_performance_grid(vehicle),
        *record_sheets.build_damage_grids(vehicle.kind, vehicle.design, damage, shots_fired),
        record_sheets.build_panel_grid("Crew" * bool(occupants), occupants),
    ]
    return Chapter(vehicle.name, f"{team.name} · {vehicle.kind}", blocks, team.colour)
