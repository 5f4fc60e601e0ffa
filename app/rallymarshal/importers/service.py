"""Lists the importers, detects a source's import type, and defines the two shared importers."""

from argparse import ArgumentParser

import msgspec
from msgspec import Struct

from rallymarshal.analysis.table_odds import compute_row_probabilities
from rallymarshal.campaign.rules import random_tables
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.importers import house_rules, table_reader
from rallymarshal.importers.extensions import GAME_IMPORTERS, TABLE_TARGETS
from rallymarshal.importers.import_kinds import Importer, ImportOptions, OptionField, PreparedImport
from rallymarshal.importers.random_tables import parse_random_table
from rallymarshal.importers.sources import Diagnostics, ImportSource
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import HouseRule

_DETECTION_TEXT_LENGTH = 100_000


class _TableOptions(Struct, frozen=True):
    name: str = ""
    dice: str = ""
    repair: bool = False


def get_importers() -> dict[str, Importer]:
    """Return the games' and the shared importers by key, in display order."""
    return {
        **GAME_IMPORTERS,
        "table": Importer(
            "Random table",
            _prepare_table,
            _add_table_arguments,
            list_fields=_list_table_fields,
            help_text="A Foundry VTT RollTable, a sheet, or a list with or without ranges.",
        ),
        "rules": Importer(
            "Events, tracks and house rules",
            _prepare_rules,
            help_text="A file saved from another campaign with File ▸ Export rules.",
        ),
    }


def detect_import_type(source: ImportSource, progress: ProgressCallback) -> str:
    """Return the key of the likeliest importer. For an unreadable source, return the first key."""
    importers = get_importers()

    def score_header(keys: list[str]) -> int:
        return sum(importer.score_header(keys) for importer in importers.values())

    try:
        text = "" if source.is_workbook else source.decode_text()[:_DETECTION_TEXT_LENGTH]
        if text.lstrip().startswith("{"):
            return "rules" if house_rules.FORMAT_ID in text else "table"
        sheet = table_reader.find_sheet(source, score_header, Diagnostics(), progress)
    except ValidationError:
        return next(iter(importers))
    if sheet:
        for kind, importer in importers.items():
            if importer.claims_header(", ".join(sheet.titles)):
                return kind
        keys = [table_reader.normalize_title(title) for title in sheet.titles]
        return max(importers, key=lambda kind: importers[kind].score_header(keys))
    return next((kind for kind in importers if importers[kind].matches_text(text)), "table")


def _list_table_fields(_: Database) -> list[OptionField]:
    return [
        OptionField("name", "Name"),
        OptionField("dice", "Dice", width=84),
        OptionField("repair", "Repair gaps and overlaps", default=False, is_on_demand=True),
        *(OptionField(key, target.title, default=False) for key, target in TABLE_TARGETS.items()),
    ]


def _add_table_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--dice", default="", help="table: such as 2d6; default: from SOURCE")
    parser.add_argument("--repair", action="store_true", help="table: repair gaps and overlaps")
    for option_name, target in TABLE_TARGETS.items():
        parser.add_argument(
            f"--{option_name}",
            dest=option_name,
            action="store_true",
            help=f"table: {target.help_text}",
        )


def _prepare_table(
    db: Database, source: ImportSource, raw_options: ImportOptions, progress: ProgressCallback
) -> PreparedImport:
    options = msgspec.convert(raw_options, _TableOptions)
    parsed = parse_random_table(
        source, dice=options.dice.strip(), repair=options.repair, progress=progress
    )
    parsed.name, table = options.name.strip() or parsed.name, parsed.table

    def to_json() -> dict[str, object]:
        rows = [
            {"from": e.low, "to": e.high, "text": e.text, "description": e.description}
            | {"chance": str(probability)}
            for e, probability in zip(table.entries, compute_row_probabilities(table), strict=True)
        ]
        return {"name": parsed.name, "dice": str(table.dice), "rows": rows}

    def run_import(db: Database, progress: ProgressCallback) -> None:
        parsed.diagnostics.raise_for_errors()
        random_tables.add_table(db, name=parsed.name, table=table)
        for option_name in filter(raw_options.get, TABLE_TARGETS):
            TABLE_TARGETS[option_name].replace_table(db, parsed.name, table)

    follow_up_message = (
        "It can be repaired later." if parsed.has_flaws and not options.repair else ""
    )
    return PreparedImport(
        parsed.build_preview(),
        parsed.diagnostics,
        to_json,
        run_import,
        "repair" if parsed.has_flaws else "",
        follow_up_message,
    )


def _prepare_rules(
    db: Database, source: ImportSource, options: ImportOptions, progress: ProgressCallback
) -> PreparedImport:
    parsed = house_rules.parse_house_rules(source, db.find_rows(HouseRule))
    keys = "game", "entry", "change", "now", "after"
    return PreparedImport(
        parsed.build_preview(),
        parsed.diagnostics,
        lambda: {"rules": [dict(zip(keys, change, strict=True)) for change in parsed.changes]},
        lambda db, _: house_rules.import_house_rules(db, parsed=parsed),
    )
