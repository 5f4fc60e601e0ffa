"""`rally-marshal import`: imports one source into a campaign."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from rallymarshal.campaign.service import Campaign
from rallymarshal.cli.progress import display_progress
from rallymarshal.core.progress import ProgressCallback
from rallymarshal.core.text import replace_undecodable
from rallymarshal.importers.import_kinds import PreparedImport
from rallymarshal.importers.questions import Answers
from rallymarshal.importers.service import get_importers
from rallymarshal.importers.sources import ImportCancelledError, ImportPreview, ImportSource

_MAX_COLUMN_WIDTH = 60


def add_arguments(parser: ArgumentParser) -> None:
    add_argument, importers = parser.add_argument, get_importers()
    add_argument("file", type=Path, help="created if it doesn't exist")
    add_argument("kind", choices=list(importers))
    add_argument("source", type=Path)
    add_argument("--dry-run", action="store_true", help="print a preview and write nothing")
    add_argument("--format", choices=["text", "json"], default="text")
    add_argument("--encoding", default="", help="of a text file, such as cp1250; default: detected")
    add_argument("--sheet", default="", help="of a workbook; default: the best match")
    add_argument(
        "--name",
        type=replace_undecodable,
        default="",
        help="of the event or the table; default: from SOURCE",
    )
    for option, metavar, value_type, help_text in (
        ("--column", "TITLE=ROLE", _parse_assignment, "a column's role; TITLE may be #N"),
        ("--status", "WORD=MEANING", _parse_assignment, "the meaning of a status word"),
        ("--skip-row", "N", int, "leave out a row"),
        ("--keep-row", "N", int, "import a row that is skipped or questioned"),
    ):
        add_argument(
            option,
            metavar=metavar,
            type=value_type,
            action="append",
            default=[],
            help=f"{help_text}; repeatable",
        )
    for importer in importers.values():
        importer.add_arguments(parser)


def run_command(options: Namespace) -> int:
    source = ImportSource.from_file(options.source, options.encoding, options.sheet)
    rows = dict.fromkeys(options.keep_row, True) | dict.fromkeys(options.skip_row, False)
    source = replace(source, answers=Answers(dict(options.column), dict(options.status), rows))
    importer = get_importers()[options.kind]
    prepared_imports: list[PreparedImport] = []

    def import_source(campaign: Campaign) -> None:
        with _track_import_progress() as progress:
            prepared_imports.append(
                importer.prepare_import(campaign.db, source, vars(options), progress)
            )
            prepared_imports[0].diagnostics.raise_for_errors()
            execute: Callable[..., object] = (
                campaign.preview_command if options.dry_run else campaign.execute_command
            )
            execute(prepared_imports[0].run_import, progress)

    path: Path = options.file
    if path.exists():
        with (
            Campaign.open_snapshot(path)
            if options.dry_run
            else Campaign.open_file(path) as campaign
        ):
            import_source(campaign)
    elif options.dry_run:
        with Campaign.create_in_memory(path) as campaign:
            import_source(campaign)
    else:
        Campaign.create_file(path, prepare=import_source).close()
    (prepared,) = prepared_imports
    notes = prepared.diagnostics.list_sorted()
    if options.format == "json":
        json_notes = [{"row": note.row or None, "text": note.text} for note in notes]
        print(json.dumps({**prepared.to_json(), "notes": json_notes}, indent=2))
        return 0
    if options.dry_run:
        _print_table(prepared.preview)
    for note in notes:
        print(note)
    status_text = (
        "Dry run, nothing written" if options.dry_run else f"Imported into {options.file.name}"
    )
    print(f"{status_text}: {prepared.preview.summary}. {prepared.follow_up_message}".strip())
    return 0


def _parse_assignment(text: str) -> tuple[str, str]:
    subject, separator, value = replace_undecodable(text).rpartition("=")
    if not separator:
        raise ArgumentTypeError(f"“{text}” has no equals sign")
    return subject.strip(), value.strip().lower()


@contextmanager
def _track_import_progress() -> Iterator[ProgressCallback]:
    try:
        with display_progress() as report_progress:
            yield report_progress
    except KeyboardInterrupt:
        raise ImportCancelledError from None


def _print_table(preview: ImportPreview) -> None:
    lines = [[" ".join(cell.split()) for cell in row] for row in (preview.columns, *preview.rows)]
    widths = [min(max(map(len, column)), _MAX_COLUMN_WIDTH) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths, strict=False)).rstrip())
