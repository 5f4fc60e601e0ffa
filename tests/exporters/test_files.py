import pytest

from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.campaign.service import Campaign
from rallymarshal.core.errors import ValidationError
from rallymarshal.games.death_rally.importers import roster_sync
from rallymarshal.games.death_rally.rules.tables import Rules
from rallymarshal.importers import house_rules
from rallymarshal.storage.rows import HouseRule


def test_saving_rules_or_template_never_overwrites_campaign(campaign, tmp_path):
    Campaign.create_file(path := tmp_path / "other.rally").close()
    before = path.read_bytes()
    with pytest.raises(ValidationError, match="contains a campaign"):
        house_rules.save_house_rules(
            path, [HouseRule(game=Rules.game, path="loan.amount", value=5)]
        )
    with pytest.raises(ValidationError, match="contains a campaign"):
        roster_sync.save_roster_template(path, get_active_rules(campaign.db, Rules))
    assert path.read_bytes() == before
