"""Applies a parsed roster to the campaign, and converts the campaign's roster to rows."""

from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from rallymarshal.campaign import log
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.views import export_data
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.core import ledger
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.ledger import OwnerType
from rallymarshal.core.progress import ProgressCallback, ignore_progress, iterate_with_progress
from rallymarshal.core.text import format_count, normalize_name
from rallymarshal.exporters.document import Table
from rallymarshal.exporters.spreadsheets import render_csv, render_xlsx
from rallymarshal.games.death_rally.commands import past_rallies, roster, vehicle_validation
from rallymarshal.games.death_rally.importers import roster_state, stat_lines, vehicles
from rallymarshal.games.death_rally.importers.roster_entries import (
    CAR_COLUMNS,
    CHARACTER_COLUMNS,
    STATE_COLUMNS,
    TEAM_COLUMNS,
    ParsedRoster,
    RosterEntry,
    RosterTeam,
)
from rallymarshal.games.death_rally.rules.accounts import (
    get_arrears_account,
    get_debt_account,
    get_kills_account,
    get_skill_account,
)
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.importers.sources import Diagnostics
from rallymarshal.storage import output_files
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, Team, Vehicle

SheetRows = list[list[str | float]]

_TEAM_ACCOUNTS = {
    "cash": ledger.get_cash_account,
    "owed": get_debt_account,
    "arrears": get_arrears_account,
}
_CHARACTER_ACCOUNTS = {
    "prestige": ledger.get_prestige_account,
    "kills": get_kills_account,
    "dead": ledger.get_dead_account,
}

_EXAMPLE_ROWS: tuple[dict[str, str | float], ...] = (
    {"Cash": 12500, "Debt": 75000, "Arrears": 0},
    {
        "Character": "First driver",
        "Prestige": 4,
        "Kills": 1,
        "Driver points": 30,
        "Gunner points": 20,
        "Car": "First car",
        "Seat": "driver",
        "Kind": "car",
        "HC": 3,
        "Top speed": 95,
    },
    {"Character": "First gunner", "Gunner points": 30, "Car": "First car", "Seat": "gunner"},
    {"Character": "A mechanic", "Mechanic points": 30, "Driver points": 10},
)


def import_roster(
    db: Database, *, parsed_roster: ParsedRoster, progress: ProgressCallback = ignore_progress
) -> None:
    """Match teams, characters and cars by name. Values that the sheet omits are unchanged."""
    parsed_roster.diagnostics.raise_for_errors()
    log.write_log_entry(db, f"Import a roster of {format_count(len(parsed_roster.teams), 'team')}")
    diagnostics = Diagnostics()
    for team in iterate_with_progress(parsed_roster.teams, progress):
        with diagnostics.capture_errors(team.row):
            _store_team(db, team, diagnostics)
    diagnostics.raise_for_errors()
    past_rallies.assign_teamless_cars(db)


def report_existing_teams(db: Database, parsed_roster: ParsedRoster) -> None:
    """Add a note to parsed_roster for each team that the campaign already has."""
    existing_names = {normalize_name(team.name) for team in db.find_rows(Team)}
    for team in parsed_roster.teams:
        if normalize_name(team.name) in existing_names:
            text = f"{team.name} already exists. The sheet's values will replace its own."
            parsed_roster.diagnostics.add_note(team.row, text)


def build_roster_rows(db: Database, *, published: bool = False) -> SheetRows:
    """Return a header and the roster's rows.

    If published is true, private values are blank, so importing the rows doesn't change them.
    """
    withheld = export_data.sum_withheld_amounts(db, published=published)
    rows: list[dict[str, str | float]] = []
    skills = list(get_active_rules(db, Rules).skills.names)
    for team in teams.get_active_teams(db):
        is_visible, balance_rows = (
            team.is_ledger_public or not published,
            postings.get_balance_rows(db, OwnerType.TEAM, (team.id,)),
        )
        totals = {
            account: row.total - withheld.get(row.id, 0) for account, row in balance_rows.items()
        }
        money = {
            TEAM_COLUMNS[key]: totals.get(get_account(team.id), 0)
            for key, get_account in _TEAM_ACCOUNTS.items()
        }
        rows.append({"Team": team.name, "Colour": team.colour, **(money if is_visible else {})})
        if not published:
            rows[-1]["Stock"] = roster_state.encode_stock(db, team.id)
        cars = teams.get_team_vehicles(db, team.id)
        seats = {car.gunner_id: (car.name, "gunner") for car in cars}
        seats |= {car.driver_id: (car.name, "driver") for car in cars}
        for character in db.find_rows(Character.Filter(team_id=team.id, dismissed=False)):
            balances = postings.get_balances(
                db, OwnerType.CHARACTER, [character.id], published=published
            )
            points = {
                account.detail: n for account, n in balances.items() if account.kind == "skill"
            }
            skills += [skill for skill in sorted(points) if skill not in skills]
            scores = {
                CHARACTER_COLUMNS[key]: balances.get(get_account(character.id), 0)
                for key, get_account in _CHARACTER_ACCOUNTS.items()
            }
            car_name, seat = seats.get(character.id, ("", ""))
            rows.append(
                {
                    "Team": team.name,
                    "Character": character.name,
                    **{f"{skill} points": n for skill, n in points.items()},
                    **scores,
                    "Dead": "yes" if ledger.get_dead_account(character.id) in balances else "no",
                    "Car": car_name,
                    "Seat": seat,
                }
            )
            for key in () if published else ("clones", "condition"):
                rows[-1][key.title()] = roster_state.encode_balances(
                    db, key, OwnerType.CHARACTER, character.id
                )
        for car in cars:
            visible_car = car if is_visible else replace(car, weight=None, cost=None, stat_line="")
            rows.append({"Team": team.name, "Car": car.name} | _get_vehicle_cells(visible_car))
            if not published:
                rows[-1]["Design"] = roster_state.encode_design(db, car)
                rows[-1]["Damage"] = roster_state.encode_balances(
                    db, "damage", OwnerType.VEHICLE, car.id
                )
    return _build_sheet_rows(rows, skills)


def save_roster_template(path: Path, rules: Rules) -> None:
    """Write an example roster to path: XLSX if that is its extension, or else CSV."""
    example = [{"Team": "Example team", **row} for row in _EXAMPLE_ROWS]
    header, *rows = _build_sheet_rows(example, rules.skills.names)
    table, is_workbook = Table("Roster", [*map(str, header)], rows), path.suffix.lower() == ".xlsx"
    content = render_xlsx([table], ignore_progress) if is_workbook else render_csv(table)
    output_files.write_atomically(content, output_files.validate_output_path(path))


def _build_sheet_rows(rows: Sequence[dict[str, str | float]], skills: Sequence[str]) -> SheetRows:
    titles = ["Team", *TEAM_COLUMNS.values(), "Character", *CHARACTER_COLUMNS.values()]
    titles += [*(f"{skill} points" for skill in skills), "Car", "Seat", *CAR_COLUMNS.values()]
    titles += [t for t in map(str.title, STATE_COLUMNS) if any(row.get(t) for row in rows)]
    return [[*titles], *([row.get(title, "") for title in titles] for row in rows)]


def _get_vehicle_cells(car: Vehicle) -> dict[str, str | float]:
    values = {title: getattr(car, key) for key, title in CAR_COLUMNS.items()}
    return {
        title: ("yes" if value else "no") if isinstance(value, bool) else value
        for title, value in values.items()
        if value is not None
    } | {"Kind": car.kind.value}


def _store_team(db: Database, parsed_team: RosterTeam, diagnostics: Diagnostics) -> None:
    team = past_rallies.get_or_create_team(db, parsed_team.name)
    if colour := parsed_team.values.get("colour"):
        teams.edit_team(db, team_id=team.id, name=team.name, colour=str(colour))
    money = {
        get_account(team.id): int(parsed_team.values[key])
        for key, get_account in _TEAM_ACCOUNTS.items()
        if key in parsed_team.values
    }
    teams.set_opening_balances(db, balances=money)
    if "stock" in parsed_team.state:
        roster_state.restore_stock(db, team.id, parsed_team.state["stock"])
    unmatched, ids = list(db.find_rows(Character.Filter(team_id=team.id, dismissed=False))), {}
    for character in parsed_team.characters:
        existing = next(
            (c for c in unmatched if normalize_name(c.name) == normalize_name(character.name)), None
        )
        if existing:
            unmatched.remove(existing)
        ids[id(character)] = character_id = (
            existing or db.insert_row(Character(team_id=team.id, name=character.name))
        ).id
        accounts = {
            get_skill_account(character_id, skill): points
            for skill, points in character.skills.items()
        }
        accounts |= {
            _CHARACTER_ACCOUNTS[key](character_id): int(value)
            for key, value in character.values.items()
        }
        with diagnostics.capture_errors(character.row):
            teams.set_opening_balances(db, balances=accounts)
            roster_state.restore_balances(db, character.state, OwnerType.CHARACTER, character_id)
    for car in parsed_team.cars.values():
        with diagnostics.capture_errors(car.row):
            _store_car(db, team, car, {f"{s}_id": ids[id(p)] for s, p in car.seats.items()})


def _store_car(db: Database, team: Team, car: RosterEntry, seats: dict[str, CharacterId]) -> None:
    vehicle = past_rallies.get_or_create_vehicle(db, team.id, car.name)
    if "design" in car.state:
        vehicle = roster_state.restore_design(db, vehicle, car.state["design"])
    elif (text := car.values.get("stat_line")) and text != vehicle.stat_line:
        catalog = get_active_rules(db, Catalog)
        line = stat_lines.parse_stat_line(car.row, str(text), catalog, Diagnostics())
        vehicle = vehicles.merge_stat_line(vehicle, line)
    vehicle = roster.upsert_vehicle(
        db, vehicle_validation.validate_vehicle(db, replace(vehicle, **car.values))
    )
    roster_state.restore_balances(db, car.state, OwnerType.VEHICLE, vehicle.id)
    for other in db.find_rows(Vehicle.Filter(team_id=team.id)):
        cleared_seats = {
            s: None for s in ("driver_id", "gunner_id") if getattr(other, s) in seats.values()
        }
        db.update_row(other, **cleared_seats | (seats if other.id == vehicle.id else {}))
