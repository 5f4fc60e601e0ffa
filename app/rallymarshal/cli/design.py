"""`rally-marshal design`: resolves stat lines into parts, or generates a vehicle to a budget."""

import json
import secrets
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from msgspec import Struct, to_builtins

from rallymarshal.car_wars.catalog.catalog import Catalog
from rallymarshal.car_wars.design.generation_request import GenerationRequest
from rallymarshal.car_wars.design.generator import generate_design
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.stat_line.parser import format_differences, parse_stat_line
from rallymarshal.car_wars.design.stat_line.splitter import split_stat_lines
from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
from rallymarshal.car_wars.design.stats import compute_stats
from rallymarshal.car_wars.design.validation import validate_design
from rallymarshal.car_wars.vehicles import VehicleKind
from rallymarshal.core.dice import create_rng
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.money import parse_money
from rallymarshal.core.rule_tables import load_rules
from rallymarshal.importers.sources import MAX_BYTES, Diagnostics, ImportSource


class _Report(Struct, frozen=True):
    name: str
    cost: int
    weight: int
    hc: int
    acceleration: float
    top_speed: float
    stat_line: str
    violations: list[str]
    unmatched: tuple[str, ...]
    notes: tuple[str, ...]


def add_arguments(parser: ArgumentParser) -> None:
    forms, add_argument = parser.add_mutually_exclusive_group(required=True), parser.add_argument
    forms.add_argument(
        "source", nargs="?", metavar="SOURCE", help="a text file of stat lines, or - for stdin"
    )
    forms.add_argument("--budget", metavar="DOLLARS", help="generate a vehicle for this much")
    add_argument("--kind", choices=[str(kind) for kind in VehicleKind], help="default: car")
    add_argument(
        "--with",
        action="append",
        dest="required_parts",
        metavar="PART",
        help="a part that it must have, by name or abbreviation; repeatable",
    )
    add_argument("--seed", type=int, metavar="N", help="default: random")
    add_argument("--format", choices=("text", "json"), default="text")


def run_command(options: Namespace) -> int:
    catalog, diagnostics = load_rules(Catalog), Diagnostics()
    if options.budget is not None:
        reports = [_build_report(catalog, _generate_vehicle(catalog, options))]
    elif options.kind or options.required_parts or options.seed is not None:
        raise ValidationError("--kind, --with and --seed need --budget in place of SOURCE.")
    else:
        reports = _resolve_source(catalog, _read_source(options.source), diagnostics)
    if reports and options.format == "json":
        print(json.dumps({"vehicles": to_builtins(reports)}, indent=2))
    elif reports:
        print("\n\n".join(map(_format_report, reports)))
    for diagnostic in diagnostics.list_sorted():
        print(diagnostic, file=sys.stderr)
    return 1 if diagnostics.errors else 0


def _generate_vehicle(catalog: Catalog, options: Namespace) -> VehicleDesign:
    try:
        budget = parse_money(options.budget)
    except ValidationError as error:
        raise ValidationError(f"--budget: {error}") from error
    kind = VehicleKind(options.kind) if options.kind else None
    request = GenerationRequest(budget, kind, tuple(options.required_parts or ()))
    seed = secrets.token_hex() if options.seed is None else str(options.seed)
    return generate_design(catalog, request, create_rng(seed, "design"))


def _read_source(path: str) -> ImportSource:
    if path == "-":
        return ImportSource("Standard input", sys.stdin.buffer.read(MAX_BYTES + 1))
    return ImportSource.from_file(Path(path))


def _resolve_source(
    catalog: Catalog, source: ImportSource, diagnostics: Diagnostics
) -> list[_Report]:
    stat_lines, skipped_lines = split_stat_lines(catalog, source.decode_text(), source.title)
    for row, text in skipped_lines:
        diagnostics.add_note(row, f"Skipped, not a stat line: “{text[:60]}”")
    reports = []
    for row, text in stat_lines:
        with diagnostics.capture_errors(row):
            line = parse_stat_line(catalog, text)
            if line.design is None:
                raise ValidationError(
                    f"“{text[:60]}” names no body in the catalog, such as compact or heavy cycle."
                )
            notes = (*format_differences(catalog, line), *line.notes)
            reports.append(_build_report(catalog, line.design, line.unmatched, notes))
    return reports


def _build_report(
    catalog: Catalog,
    design: VehicleDesign,
    unmatched: tuple[str, ...] = (),
    notes: tuple[str, ...] = (),
) -> _Report:
    stats = compute_stats(catalog, design)
    acceleration, top_speed = (
        int(mph) if mph.is_integer() else mph for mph in (stats.acceleration, stats.top_speed)
    )
    return _Report(
        name=design.name,
        cost=stats.totals.cost,
        weight=stats.totals.weight,
        hc=stats.hc,
        acceleration=acceleration,
        top_speed=top_speed,
        stat_line=format_stat_line(catalog, design),
        violations=validate_design(catalog, design, stats),
        unmatched=unmatched,
        notes=notes,
    )


def _format_report(report: _Report) -> str:
    remarks = [f"Broken limit: {violation}" for violation in report.violations]
    if report.unmatched:
        remarks.append(f"No part matches: {', '.join(report.unmatched)}.")
    return "\n  ".join([report.stat_line, *remarks, *(f"Note: {note}" for note in report.notes)])
