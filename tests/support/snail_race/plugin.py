from pathlib import Path

from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.game_adapter import GameAdapter
from rallymarshal.campaign.stages.commands import open_stage
from rallymarshal.core.account_kinds import AccountKind
from rallymarshal.exporters.layouts import ExportLayout
from rallymarshal.games.plugin import GamePlugin
from support.snail_race.rules import Setup, SnailRace


def start_race(db, *, names):
    entries = [lifecycle.EventEntry(name) for name in names]
    event, _ = lifecycle.create_event(db, game=SnailRace.id, name="Garden Cup", entries=entries)
    lifecycle.set_terms(db, event, Setup())
    open_stage(db, event_id=event.id)
    return event.id


class SnailRaceAdapter(GameAdapter):
    game = SnailRace()

    def start_auto_event(self, db, event_key, rng):
        return start_race(db, names=["Gary", "Brian"])


def build_heat_rows(event, result):
    return [[event.entrants[key].name, inches] for key, inches in result.distances.items()]


ADAPTER = SnailRaceAdapter()
LAYOUT = ExportLayout(
    stage_columns=("Snail", "Advance"),
    build_stage_rows=build_heat_rows,
    get_stage_title=lambda result: f"Heat {result.number}",
)
PLUGIN = GamePlugin(
    id=SnailRace.id,
    load_adapter=lambda: ADAPTER,
    tables_directory=Path(__file__).parent / "tables",
    load_account_kinds=lambda: [AccountKind("inches")],
    load_export_layout=lambda: LAYOUT,
)
