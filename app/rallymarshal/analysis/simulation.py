"""Simulation of whole events by referee-run teams, through the same commands as manual play."""

from collections.abc import Iterator
from pathlib import Path

from rallymarshal.campaign import event_index
from rallymarshal.campaign.events.autoplay import play_event
from rallymarshal.campaign.extensions import ADAPTERS, get_adapter, get_main_game_id
from rallymarshal.campaign.game_adapter import GameAdapter
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.rules import seeds
from rallymarshal.campaign.service import Campaign
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import CampaignInfo, Event, Vehicle

MAX_TEAMS = 200
MAX_EVENTS = 10_000


def get_adapters_by_event() -> dict[str, GameAdapter]:
    return {
        event_key: get_adapter(game)
        for game in ADAPTERS
        for event_key in get_adapter(game).list_auto_events()
    }


def simulate_events(
    path: Path,
    *,
    event_key: str,
    team_count: int,
    event_count: int,
    seed: int | None,
    plays_out_fights: bool = False,
) -> Iterator[tuple[Campaign, EventId]]:
    """Play event_count events in the campaign at path, and yield it with each event's id.

    Each event is one undo step.
    """
    adapters = get_adapters_by_event()
    if event_key not in adapters:
        raise ValidationError(
            f"There is no event called “{event_key}”. Pick one of: {', '.join(adapters)}."
        )
    if not 1 <= team_count <= MAX_TEAMS:
        raise ValidationError(f"Simulate 1 to {MAX_TEAMS} teams, not {team_count:,}.")
    if not 1 <= event_count <= MAX_EVENTS:
        raise ValidationError(f"Simulate 1 to {MAX_EVENTS:,} events, not {event_count:,}.")
    seed_text = None if seed is None else str(seed)
    with (
        Campaign.open_file(path)
        if path.exists()
        else Campaign.create_file(path, seed=seed_text, simulated=True)
    ) as campaign:
        campaign.backups.disable_backups()  # The backup on opening is sufficient.
        if not campaign.info.simulated:
            raise ValidationError(
                f"{path.name} is a real campaign, and simulate only adds to its own."
            )
        for _ in range(event_count):
            yield (
                campaign,
                campaign.execute_command(
                    _simulate_event,
                    adapters[event_key],
                    event_key,
                    team_count,
                    seed_text,
                    plays_out_fights,
                ),
            )


def _simulate_event(
    db: Database,
    adapter: GameAdapter,
    event_key: str,
    team_count: int,
    seed: str | None,
    plays_out_fights: bool,
) -> EventId:
    info = db.get_row(CampaignInfo, 1)
    db.update_row(info, seed=seed or info.seed)
    for _ in range(team_count - len(teams.get_active_teams(db))):
        get_adapter(get_main_game_id()).add_auto_team(db, adapter.get_vehicle_kind(db, event_key))
    for vehicle in db.find_rows(Vehicle) if plays_out_fights else ():
        if vehicle.design.revision_id and not vehicle.tracked:
            db.update_row(vehicle, tracked=True)
    event_id = adapter.start_auto_event(
        db, event_key, seeds.create_campaign_rng(db, "event", event_index.count_events(db))
    )
    play_event(db, event_id=event_id, plays_out_fights=plays_out_fights)
    db.command.label = f"Simulate {db.get_row(Event, event_id).name}"
    return event_id
