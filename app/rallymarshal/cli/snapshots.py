"""Opens a campaign for a command that only reads it."""

import sys
from pathlib import Path

from rallymarshal.campaign.service import Campaign


def open_snapshot(path: Path, *, in_place: bool = False) -> Campaign:
    """Like Campaign.open_snapshot, but warn on stderr if path lacks this computer's play."""
    campaign = Campaign.open_snapshot(path, in_place=in_place)
    if campaign.backups.has_missing_commits():
        print(
            f"Warning: {path.name} lacks play that this computer saved in it. "
            "Open it in the window to choose a version.",
            file=sys.stderr,
        )
    return campaign
