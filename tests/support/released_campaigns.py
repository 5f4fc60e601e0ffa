"""Campaign files of past releases, and the values that those releases read from them.

On release, `PYTHONPATH=tests python -m support.released_campaigns` adds a campaign in the current
format, and records expectations for each campaign that has none. It overwrites nothing.
Expectations are keyed by stored names or by index, never by Python names.
"""

import json
import lzma
import tempfile
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from rallymarshal.analysis.simulation import get_adapters_by_event, simulate_events
from rallymarshal.campaign.corrections.commands import Correction, evaluate_correction
from rallymarshal.campaign.events.autoplay import play_event, play_stage
from rallymarshal.campaign.extensions import ADAPTERS, get_adapter
from rallymarshal.campaign.rules.versions import load_stored_rules
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import (
    evaluate_rules,
    get_event_game,
    get_standings,
    load_stage_input,
    load_stored_result,
)
from rallymarshal.core.dice import create_rng
from rallymarshal.exporters.export_types import ExportRequest
from rallymarshal.exporters.service import render_export
from rallymarshal.games.death_rally.commands import settlements
from rallymarshal.storage.encoding import decompress_blob, unpack_value
from rallymarshal.storage.rows import Event, EventState, RefereeAction, Stage, UndoStep
from rallymarshal.storage.schema_version import CURRENT_VERSION
from rallymarshal.storage.tables import ROW_TYPES, TABLES
from support.stored_types import EVENT_TERMS_TYPES

FIXTURE_DIRECTORY = Path(__file__).parents[1] / "fixtures"
RELEASED_DIRECTORY = FIXTURE_DIRECTORY / "released"
UNDO_STEP_COUNT = 8


def find_campaign_fixtures():
    """Return {name: path} for the plain and the compressed campaign files."""
    paths = [*FIXTURE_DIRECTORY.glob("*.rally"), *RELEASED_DIRECTORY.glob("*.rally.xz")]
    return {path.name.partition(".")[0]: path for path in sorted(paths)}


def extract_campaign(name, output_directory):
    source, output_path = find_campaign_fixtures()[name], output_directory / f"{name}.rally"
    content = source.read_bytes()
    output_path.write_bytes(lzma.decompress(content) if source.suffix == ".xz" else content)
    return output_path


def get_expectations_path(name):
    return RELEASED_DIRECTORY / f"{name}.json.xz"


def read_expectations(name):
    return json.loads(lzma.decompress(get_expectations_path(name).read_bytes()))


def convert_to_json(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def export_referee_json(db):
    return json.loads(render_export(db, ExportRequest("campaign", referee=True), ".json", None))


def dump_rows(db):
    """Return every row but the undo steps, by table and column name."""
    return convert_to_json(
        {
            table_name: [
                {
                    column.name: msgspec.Raw(decompress_blob(cell))
                    if isinstance(cell, bytes)
                    else cell
                    for column, cell in zip(TABLES[row_type].columns, astuple(row), strict=True)
                }
                for row in db.find_rows(row_type)
            ]
            for table_name, row_type in ROW_TYPES.items()
            if row_type is not UndoStep
        }
    )


def dump_decoded_events(db):
    """Decode each packed record with the current types and encode it again.

    A field that no longer matches its stored name is then missing, or has its default.
    """
    return convert_to_json(
        [
            {
                "terms": unpack_value(event.terms, EVENT_TERMS_TYPES[event.game]),
                "settlement": settlements.find_original_settlement(db, event.id),
                "stages": [
                    _decode_stage(db, stage)
                    for stage in db.find_rows(Stage.Filter(event_id=event.id))
                ],
            }
            for event in db.find_rows(Event)
        ]
    )


def _decode_stage(db, stage):
    game, stage_input = get_event_game(db, stage.event_id), load_stage_input(db, stage)
    actions = db.find_rows(RefereeAction.Filter(stage_id=stage.id, in_stage=True))
    return {
        "rules": load_stored_rules(db, game.rules_type, stage.rules_id),
        "setup": stage_input.setup,
        "entrants": stage_input.entrants,
        "balances": list(stage_input.balances.items()),
        "acts": [
            msgspec.convert(action.detail, game.action_type, str_keys=True) for action in actions
        ],
        "result": load_stored_result(db, stage),
        "published_result": load_stored_result(db, stage, published=True),
    }


def _list_standings(standings):
    return [[row.entrant, row.position, row.total] for row in standings]


def _replay_stage(db, stage):
    preview = evaluate_correction(db, correction=Correction(stage.id))
    result, context = evaluate_rules(db, db.get_row(Stage, stage.id))
    return {
        "before": _list_standings(preview.before),
        "after": _list_standings(preview.after),
        "differences": [[d.stage, d.account, d.before, d.after] for d in preview.differences],
        "conflicts": [[c.stage, c.account, c.is_blocking] for c in preview.conflicts],
        "needed": [[number, question.key] for number, question in preview.required_questions],
        "result": result,
        "answers": [
            [key, question.value]
            for key, question in context.questions.items()
            if "/enemies/" not in key  # An optional question that the recorded releases lack.
        ],
        "lines": [
            [posting.account, posting.amount, posting.reason, posting.public]
            for posting in context.postings
        ],
    }


def replay_stages(campaign):
    """Preview a correction that changes nothing at each stage, which runs its rules again."""
    stages = campaign.db.find_rows(Stage)
    return convert_to_json([campaign.preview_command(_replay_stage, stage) for stage in stages])


def undo_steps(campaign):
    """Undo up to UNDO_STEP_COUNT steps, and return their labels and the remaining rows."""
    labels = []
    while campaign.undo_label is not None and len(labels) < UNDO_STEP_COUNT:
        labels.append(campaign.undo_label)
        campaign.undo_step()
    return {"labels": labels, "rows": dump_rows(campaign.db)}


def finish_events(campaign):
    """Play and settle every unsettled event, and return the standings of all events."""
    for event in campaign.db.find_rows(Event):
        if event.state is not EventState.SETTLED:
            campaign.execute_command(play_event, event_id=event.id)
    db = campaign.db
    return [_list_standings(get_standings(db, event.id)) for event in db.find_rows(Event)]


def open_campaign(path):
    campaign = Campaign.open_file(path, back_up=False)
    campaign.backups.automatic = False
    return campaign


def record_expectations(path):
    """Return what this release reads from the campaign at path. The file is modified."""
    with open_campaign(path) as campaign:
        expectations = {
            "rows": dump_rows(campaign.db),
            "decoded": dump_decoded_events(campaign.db),
            "export": export_referee_json(campaign.db),
            "replays": replay_stages(campaign),
            "undone": undo_steps(campaign),
        }
        for _ in expectations["undone"]["labels"]:
            campaign.redo_step()
        return expectations | {"final_standings": finish_events(campaign)}


def create_campaign(path):
    """Write a campaign with a settled event of every game, and a rally with one closed stage."""
    event_keys = [get_adapter(game).list_auto_events()[0] for game in ADAPTERS]
    for event_key in event_keys:
        list(simulate_events(path, event_key=event_key, team_count=3, event_count=1, seed=1))
    with open_campaign(path) as campaign:
        adapter = get_adapters_by_event()[event_keys[0]]
        event_id = campaign.execute_command(
            adapter.start_auto_event, event_keys[0], create_rng("fixture")
        )
        campaign.execute_command(play_stage, event_id=event_id)


def add_missing_fixtures(temporary_directory):
    if (name := f"format-{CURRENT_VERSION}") not in find_campaign_fixtures():
        create_campaign(path := temporary_directory / "new.rally")
        (RELEASED_DIRECTORY / f"{name}.rally.xz").write_bytes(lzma.compress(path.read_bytes()))
    for name in find_campaign_fixtures():
        if not get_expectations_path(name).exists():
            expectations = record_expectations(extract_campaign(name, temporary_directory))
            get_expectations_path(name).write_bytes(
                lzma.compress(json.dumps(expectations).encode())
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as directory:
        add_missing_fixtures(Path(directory))
