"""`rally-marshal standings`: prints the latest event's published standings."""

import csv
import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from rallymarshal.campaign import event_index
from rallymarshal.campaign.stages.state import StandingsReport, get_standings_report
from rallymarshal.campaign.views.public_view import EventView, build_event_view
from rallymarshal.cli.snapshots import open_snapshot
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.explanations import Unit
from rallymarshal.core.text import escape_formula
from rallymarshal.core.times import SECOND


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument("--format", choices=["text", "csv", "json"], default="text")
    parser.add_argument(
        "--provisional", action="store_true", help="include the open stage's estimated totals"
    )


def run_command(options: Namespace) -> int:
    with open_snapshot(options.file, in_place=True) as campaign:
        if (latest_event := event_index.find_latest_event(campaign.db)) is None:
            raise ValidationError(
                f"{options.file.name} has no event yet, so there are no standings."
            )
        event = build_event_view(campaign.db, latest_event.id)
        report = get_standings_report(
            campaign.db, event.id, published=True, provisional=options.provisional
        )
    is_time = event.total_unit is Unit.TIME
    rows = [
        {
            "position": row.position,
            "entrant": event.entrants[row.entrant].name,
            "team": event.entrants[row.entrant].team,
            "total": row.total / SECOND if is_time and row.total is not None else row.total,
        }
        for row in report.rows
    ]
    if options.format == "json":
        label = (
            {"as_of": report.as_of, "provisional": report.is_provisional} if report.as_of else {}
        )
        print(json.dumps({"event": event.name, **label, "standings": rows}, indent=2))
    elif options.format == "csv":
        writer = csv.writer(sys.stdout, lineterminator="\n")
        extra_columns = {"as_of": report.as_of} if report.as_of else {}
        rows = [row | extra_columns for row in rows]
        writer.writerow(["position", "entrant", "team", "total", *extra_columns])
        writer.writerows(
            [escape_formula(c) if isinstance(c, str) else c for c in r.values()] for r in rows
        )
    else:
        _print_table(event, report)
    return 0


def _print_table(event: EventView, report: StandingsReport) -> None:
    lines = [("Pos", "Entrant", "Team", event.total_name, "")]
    for row in report.rows:
        entrant_info = event.entrants[row.entrant]
        total = "" if row.total is None else event.total_unit.format_amount(row.total)
        lines.append(
            (str(row.position or "-"), entrant_info.name, entrant_info.team, total, row.status)
        )
    _, name_width, team_width, total_width, _ = (
        max(map(len, column)) for column in zip(*lines, strict=True)
    )
    print(f"{event.name} ({report.as_of})" if report.as_of else event.name)
    for position, name, team, total, status in lines:
        line = f"{position:>3}  {name:{name_width}}  {team:{team_width}}  {total:>{total_width}}"
        print(f"{line}  {status}".rstrip())
