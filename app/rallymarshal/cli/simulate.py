"""`rally-marshal simulate`: plays whole events automatically."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from rallymarshal.analysis.simulation import get_adapters_by_event, simulate_events
from rallymarshal.campaign import log
from rallymarshal.storage.rows import Event


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="created if it doesn't exist")
    parser.add_argument(
        "--event", required=True, metavar="ID", help=", ".join(get_adapters_by_event())
    )
    parser.add_argument("--teams", type=int, default=6, metavar="N", help="default: 6")
    parser.add_argument("--count", type=int, default=1, metavar="N", help="events; default: 1")
    parser.add_argument("--seed", type=int, metavar="N", help="makes the results reproducible")
    parser.add_argument(
        "--fights",
        choices=("dice", "automatic"),
        default="dice",
        help="settle Death Rally fights by the dice-off (the default), or by automatic play",
    )


def run_command(options: Namespace) -> int:
    simulated_events = simulate_events(
        options.file,
        event_key=options.event,
        team_count=options.teams,
        event_count=options.count,
        seed=options.seed,
        plays_out_fights=options.fights == "automatic",
    )
    for number, (campaign, event_id) in enumerate(simulated_events, 1):
        headlines = log.get_recent_headlines(campaign.db, event_id, 1) or [
            campaign.db.get_row(Event, event_id).name
        ]
        print(f"{number}/{options.count}  {headlines[0]}", flush=True)
    return 0
