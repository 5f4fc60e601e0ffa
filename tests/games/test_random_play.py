"""Invariants that every game must satisfy under random play."""

import pytest

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.extensions import ADAPTERS
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.state import evaluate_rules, get_event_game, load_stored_result
from rallymarshal.storage.encoding import pack_value, unpack_value
from rallymarshal.storage.rows import Event, EventState, Stage
from support import random_play
from support.files import dump_tables


@pytest.mark.parametrize("seed", ["one", "two"])
@pytest.mark.parametrize("game", ADAPTERS)
def test_random_play_settles_replays_passes_audit_and_undoes(tmp_path, game, seed):
    with Campaign.create_file(tmp_path / "random.rally", seed=seed) as campaign:
        db, initial_dump = campaign.db, dump_tables(campaign)
        event_id = random_play.start_sample_event(campaign, game)
        random_play.play_randomly(campaign, event_id)
        assert db.get_row(Event, event_id).state is EventState.SETTLED

        result_type = get_event_game(db, event_id).result_type
        for stage in db.find_rows(Stage.Filter(event_id=event_id)):
            for published in (False, True):
                result, _ = evaluate_rules(db, stage, published=published)
                stored = load_stored_result(db, stage, published=published)
                assert unpack_value(pack_value(result), result_type) == stored
            assert evaluate_rules(db, stage)[1].closed
        assert audit_campaign(db) == []

        while campaign.undo_label is not None:
            campaign.undo_step()
        assert dump_tables(campaign) == initial_dump
