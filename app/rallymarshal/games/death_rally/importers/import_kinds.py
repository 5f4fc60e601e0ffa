"""The importers that Death Rally adds, with their options."""

import re
from argparse import ArgumentParser
from collections.abc import Iterable

import msgspec
from msgspec import Struct

from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.ids import EventId
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.core.text import replace_undecodable
from rallymarshal.core.times import SECOND
from rallymarshal.games.death_rally.importers import (
    encounters,
    past_results,
    result_columns,
    results,
    roster_sync,
    rosters,
    stat_lines,
    vehicles,
)
from rallymarshal.games.death_rally.importers.roster_entries import RosterEntry
from rallymarshal.games.death_rally.importers.roster_skills import SKILL_UNITS
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.importers import value_parsers
from rallymarshal.importers.import_kinds import (
    Importer,
    ImportOptions,
    OptionField,
    PreparedImport,
    TableTarget,
)
from rallymarshal.importers.sources import ImportSource
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event


class _ResultsOptions(Struct, frozen=True):
    name: str = ""
    unit: str = ""
    stages: int | None = None
    goes_on: bool = False
    paid: bool = False


class _RosterOptions(Struct, frozen=True):
    skills: str = ""


class _VehicleOptions(Struct, frozen=True):
    team: str = ""
    pay: bool = False
    override: str = ""


def _convert_results_options(raw_options: ImportOptions) -> _ResultsOptions:
    """Convert the command line's options, or the dialog's Rally status and Total stages."""
    if ending := raw_options.get("ending"):
        text = str(raw_options["stages"]).strip() if ending == "open" else ""
        raw_options = raw_options | {
            "stages": parse_integer(text) if text else None,
            "goes_on": ending == "open",
            "paid": ending == "paid",
        }
    return msgspec.convert(raw_options, _ResultsOptions)


def _create_unit_field(key: str, title: str, units: Iterable[str]) -> OptionField:
    choices = {"": "Select…"} | {unit: unit for unit in units}
    return OptionField(key, title, choices=choices, width=110, is_on_demand=True)


def _list_results_fields(_: Database) -> list[OptionField]:
    endings = {"over": "Finished, not yet paid", "paid": "Finished and paid", "open": "In progress"}
    return [
        OptionField("name", "Name"),
        OptionField("ending", "Rally status", "over", endings, width=230),
        OptionField(
            "stages",
            "Total stages",
            placeholder="+1",
            width=56,
            is_live=True,
            depends_on=("ending", "open"),
        ),
        _create_unit_field("unit", "Time unit", value_parsers.UNITS),
    ]


def _list_vehicle_fields(db: Database) -> list[OptionField]:
    names = [*(team.name for team in teams.get_active_teams(db)), vehicles.FALLBACK_TEAM_NAME]
    default_name = vehicles.get_default_team_name(db)
    return [
        OptionField("team", "Team", default_name, {name: name for name in names}, width=260),
        OptionField("pay", "Pay from the team's cash", False, shortcut="Alt+P"),
    ]


def _add_results_arguments(parser: ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "--unit",
        choices=list(value_parsers.UNITS),
        default="",
        help="results: the unit of times that have none",
    )
    add_argument("--goes-on", action="store_true", help="results: the rally has one more stage")
    add_argument("--stages", type=int, metavar="N", help="results: the rally has N stages in total")
    add_argument("--paid", action="store_true", help="results: close the rally with no payout")


def _add_roster_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--skills",
        choices=SKILL_UNITS,
        default="",
        help="roster: the unit of skill values that have none",
    )


def _add_vehicle_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--team",
        type=replace_undecodable,
        default="",
        help=f"vehicle: the owner; default: the only team, or else {vehicles.FALLBACK_TEAM_NAME}",
    )
    parser.add_argument("--pay", action="store_true", help="vehicle: pay from the team's cash")
    parser.add_argument(
        "--override",
        type=replace_undecodable,
        default="",
        metavar="REASON",
        help="vehicle: add it during a rally",
    )


def _prepare_results(
    db: Database, source: ImportSource, raw_options: ImportOptions, progress: ProgressCallback
) -> PreparedImport:
    options = _convert_results_options(raw_options)
    parsed = results.parse_results(source, unit=options.unit, progress=progress)
    name = options.name.strip() or source.sheet or source.stem or "Imported rally"
    imported_count = len(parsed.stages)
    if not options.paid and db.find_last_row(Event.Filter(name=name)):
        parsed.diagnostics.add_note(
            0, f"There is already an event called {name}. This one would pay too."
        )
    stage_count = imported_count + options.goes_on if options.stages is None else options.stages

    def to_json() -> dict[str, object]:
        cars = [
            {
                "name": car.name,
                "team": car.team,
                "times": [t if isinstance(t, str) else t / SECOND for t in car.times.values()],
                "penalties": [car.penalties.get(stage, 0) / SECOND for stage in car.times],
                "withdrawn": car.withdrawn,
            }
            for car in parsed.cars
        ]
        return {"stages": parsed.stages, "cars": cars}

    def run_import(db: Database, progress: ProgressCallback) -> EventId:
        return past_results.import_results(
            db,
            results=parsed,
            name=name,
            stage_count=stage_count,
            paid=options.paid,
            progress=progress,
        )

    follow_up_message = (
        "Nothing is paid until you settle it. The Event menu can resume or close it."
    )
    if stage_count > imported_count:
        follow_up_message = (
            "To race on, a car needs a team, an HC and a driver: see Event ▸ Resume imported rally."
        )
    if options.paid:
        follow_up_message = "The rally is closed, and pays nothing."
    required_option = "unit" if parsed.has_unitless_numbers else ""
    return PreparedImport(
        parsed.build_preview(),
        parsed.diagnostics,
        to_json,
        run_import,
        required_option,
        follow_up_message,
        run_preview=lambda db, _: past_results.prepare_entries(
            db, parsed, stage_count, paid=options.paid
        ),
    )


def _prepare_roster(
    db: Database, source: ImportSource, raw_options: ImportOptions, progress: ProgressCallback
) -> PreparedImport:
    options = msgspec.convert(raw_options, _RosterOptions)
    rules = get_active_rules(db, Rules)
    parsed = rosters.parse_roster(source, rules, skill_unit=options.skills, progress=progress)
    roster_sync.report_existing_teams(db, parsed)

    def entry_to_json(entry: RosterEntry) -> dict[str, object]:
        seats = {seat: character.name for seat, character in sorted(entry.seats.items())}
        skills = {"skills": dict(sorted(entry.skills.items()))} if entry.skills else {}
        return {"name": entry.name, **entry.values, **seats, **skills}

    def to_json() -> dict[str, object]:
        return {
            "teams": [
                entry_to_json(team)
                | {"characters": [*map(entry_to_json, team.characters)]}
                | {"cars": [*map(entry_to_json, team.cars.values())]}
                for team in parsed.teams
            ]
        }

    return PreparedImport(
        parsed.build_preview(),
        parsed.diagnostics,
        to_json,
        lambda db, progress: roster_sync.import_roster(db, parsed_roster=parsed, progress=progress),
        "skills" if parsed.has_ambiguous_skills else "",
    )


def _prepare_vehicles(
    db: Database, source: ImportSource, raw_options: ImportOptions, progress: ProgressCallback
) -> PreparedImport:
    options = msgspec.convert(raw_options, _VehicleOptions)
    parsed = stat_lines.parse_stat_lines(source, get_active_rules(db, Catalog), progress=progress)
    team = options.team.strip() or vehicles.get_default_team_name(db)
    return PreparedImport(
        parsed.build_preview(),
        parsed.diagnostics,
        lambda: {"team": team, "vehicles": [line.to_json() for line in parsed.vehicles]},
        lambda db, progress: vehicles.import_vehicles(
            db,
            lines=parsed,
            team=team,
            is_paid=options.pay,
            override=options.override,
            progress=progress,
        ),
        follow_up_message=f"The team is {team}.",
    )


RESULTS_IMPORTER = Importer(
    "Past results",
    _prepare_results,
    _add_results_arguments,
    score_header=result_columns.score_results_header,
    list_fields=_list_results_fields,
    help_text="Stage times, with the columns Stage, Car and Time, or one column for each stage.",
)
ROSTER_IMPORTER = Importer(
    "Roster",
    _prepare_roster,
    _add_roster_arguments,
    score_header=rosters.score_roster_header,
    list_fields=lambda _: [_create_unit_field("skills", "Skill unit", SKILL_UNITS)],
    help_text="Teams, characters and cars. Save the template to see the columns.",
    save_template=lambda db, path: roster_sync.save_roster_template(
        path, get_active_rules(db, Rules)
    ),
)
VEHICLE_IMPORTER = Importer(
    "Vehicles",
    _prepare_vehicles,
    _add_vehicle_arguments,
    list_fields=_list_vehicle_fields,
    # A stat line's `driver` and `R30` resemble the titles of a racer column and a round column.
    claims_header=lambda text: bool(re.search(r"(?i)\barmou?r\b.{0,40}\bF ?\d|\d ?lbs?\b", text)),
    help_text="Car Wars stat lines, one or many.",
    matches_text=lambda text: bool(re.search(r"(?i)\bHC\W{0,3}\d|\bchassis\b", text)),
)
ENCOUNTER_TABLE = TableTarget(
    "Use as the encounter table",
    "also use it as the encounter table",
    lambda db, name, table: encounters.replace_encounters(db, name=name, table=table),
)
