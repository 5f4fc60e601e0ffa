"""`rally-marshal export`: writes one export to a file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from rallymarshal.cli.progress import display_progress
from rallymarshal.cli.snapshots import open_snapshot
from rallymarshal.core.errors import ValidationError
from rallymarshal.exporters.export_types import PAPER_SIZES, ExportRequest
from rallymarshal.exporters.service import (
    EXTENSIONS,
    get_default_export_type,
    get_export_types,
    render_export,
)
from rallymarshal.storage import output_files


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "out", type=Path, help=f"its extension selects the format: {' '.join(EXTENSIONS)}"
    )
    parser.add_argument("--referee", action="store_true", help="include the secrets")
    parser.add_argument(
        "--what",
        choices=get_export_types(),
        help="default: the yearbook as HTML, PDF or Markdown, the whole campaign as XLSX or JSON, "
        "and the latest results as CSV",
    )
    parser.add_argument(
        "--paper", choices=PAPER_SIZES, type=str.lower, help="of a PDF; default: from the locale"
    )
    parser.add_argument("--event", type=int, metavar="N", help="event number; default: the latest")
    parser.add_argument("--stage", type=int, metavar="N", help="default: the latest closed stage")
    parser.add_argument(
        "--team", default="", metavar="NAME", help="the team's name or number, for --what team"
    )


def run_command(options: Namespace) -> int:
    if (extension := options.out.suffix.lower()) not in EXTENSIONS:
        extension_list = f"{', '.join(EXTENSIONS[:-1])} or {EXTENSIONS[-1]}"
        raise ValidationError(
            f"{options.out} can't be written: its name must end in {extension_list}."
        )
    target = output_files.validate_output_path(options.out, options.file)
    try:
        with open_snapshot(options.file) as campaign, display_progress() as progress:
            export_type = options.what or (
                "team" if options.team else get_default_export_type(campaign.db, extension)
            )
            if options.team and not get_export_types()[export_type].is_per_team:
                raise ValidationError(f"--team applies only to --what team, not {export_type}.")
            if options.event is not None and not get_export_types()[export_type].is_per_event:
                raise ValidationError(
                    f"--event doesn't apply to --what {export_type}. Try report or results."
                )
            if options.stage is not None and export_type != "bulletin":
                raise ValidationError(
                    f"--stage applies only to --what bulletin, not {export_type}."
                )
            request = ExportRequest(
                export_type,
                options.referee,
                options.event,
                options.stage,
                team=options.team,
                paper=options.paper or "",
            )
            content = render_export(campaign.db, request, extension, options.pdf_writer, progress)
    except KeyboardInterrupt:
        raise ValidationError("Cancelled. Nothing was written.") from None
    output_files.write_atomically(content, target)
    edition = "the referee's edition, with secrets" if options.referee else "the players' edition"
    if options.team:
        edition = "for that team only"
    print(f"Wrote {options.out}: {get_export_types()[export_type].title.lower()}, {edition}.")
    return 0
