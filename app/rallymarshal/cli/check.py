"""`rally-marshal check`: checks a campaign's file and ledger."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.cli.progress import display_progress
from rallymarshal.cli.snapshots import open_snapshot
from rallymarshal.core.errors import CorruptFileError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path)


def run_command(options: Namespace) -> int:
    with open_snapshot(options.file) as campaign, display_progress() as report_progress:
        errors = audit_campaign(
            campaign.db, lambda fraction: report_progress(int(fraction * 100), 100)
        )
    if errors:
        raise CorruptFileError(
            "\n".join([f"{options.file.name} failed the integrity check:", *errors])
        )
    print(f"{options.file.name} passed the integrity check.")
    return 0
