"""Random sources derived from the campaign's secret seed, so that undo never rerolls."""

from rallymarshal.core.dice import RandomSource, create_rng
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import CampaignInfo, Stage


def create_campaign_rng(db: Database, *path: object) -> RandomSource:
    """Return a generator that depends only on the campaign's seed and path."""
    return create_rng(db.get_row(CampaignInfo, 1).seed, *path)


def create_stage_rng(db: Database, stage: Stage, *path: object) -> RandomSource:
    return create_campaign_rng(db, stage.event_id, stage.number, *path)
