"""Commands for the campaign's tracks. A saved track is the house rule `tracks.<id>`."""

from rallymarshal.campaign import log
from rallymarshal.campaign.rules import seeds
from rallymarshal.campaign.rules.versions import get_active_rules, set_house_rule
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import create_id
from rallymarshal.games.neon_burn.commands.kits import validate_limits
from rallymarshal.games.neon_burn.rules.tables import Rules, Track
from rallymarshal.games.neon_burn.rules.tracks import generate_random_track
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Event


def roll_track(db: Database, attempt: int = 0) -> Track:
    """Return a random track, determined by the campaign's seed and state and by `attempt`."""
    rules = get_active_rules(db, Rules)
    rng = seeds.create_campaign_rng(db, "track", db.count_rows(Event), len(rules.tracks), attempt)
    return generate_random_track(rules.random_track, rng)


def save_track(db: Database, *, track: Track, track_id: str | None = None) -> str:
    """Replace the track `track_id`, or add a new track if it is None. Return the track's id."""
    track = validate_limits(track, Track, "track")
    existing_tracks = get_active_rules(db, Rules).tracks
    for other_id, other in existing_tracks.items():
        if other_id != track_id and other.name.casefold() == track.name.casefold():
            raise ValidationError(
                f"There is already a track called {other.name}. Enter another name."
            )
    if track_id is None:
        track_id = create_id(track.name, existing_tracks, "track")
    log.set_undo_label(db, f"Save the track {track.name}")
    set_house_rule(db, rules_type=Rules, path=f"tracks.{track_id}", value=track)
    return track_id


def is_custom_track(db: Database, track_id: str | None) -> bool:
    return f"tracks.{track_id}" in get_active_rules(db, Rules).changed


def remove_track(db: Database, *, track_id: str) -> None:
    """Remove a saved track. If it replaced a built-in track, the built-in one is restored."""
    if not is_custom_track(db, track_id):
        raise ValidationError(
            f"The track “{track_id}” wasn't saved in this campaign, so it can't be removed."
        )
    name = get_active_rules(db, Rules).tracks[track_id].name
    log.set_undo_label(db, f"Remove the track {name}")
    set_house_rule(db, rules_type=Rules, path=f"tracks.{track_id}", value=None)
