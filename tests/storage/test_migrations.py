import shutil

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.service import Campaign
from rallymarshal.core.errors import StorageError
from rallymarshal.storage import schema_version
from rallymarshal.storage.backups import BackupTrigger
from rallymarshal.storage.connection import open_connection
from rallymarshal.storage.tables import metadata
from support.faults import add_team, list_team_names
from support.files import dump_tables
from support.rallies import RallyDriver

REBUILD_TEAMS = """
    with op.batch_alter_table("team", recreate="always") as team:
        team.create_check_constraint("named", "length(name) > 0")
    op.execute("UPDATE team SET name = 'Team ' || name")
"""


@pytest.fixture
def install_revisions(campaign, tmp_path, monkeypatch):
    """Close the campaign, and return a function that installs further Alembic revisions."""
    RallyDriver(campaign)
    campaign.close()
    campaign.backups.wait_until_idle()

    def write_revisions(*bodies):
        directory = shutil.copytree(
            schema_version.MIGRATIONS_DIRECTORY, tmp_path / "100% migrations"
        )
        for body in bodies:
            old, new = (
                schema_version.CURRENT_VERSION,
                f"{int(schema_version.CURRENT_VERSION) + 1:04}",
            )
            (directory / "versions" / f"{new}.py").write_text(
                "import sqlalchemy as sa\nfrom alembic import op\n"
                f"revision, down_revision = {new!r}, {old!r}\ndef upgrade():{body}"
            )
            monkeypatch.setattr(schema_version, "CURRENT_VERSION", new)
        monkeypatch.setattr(schema_version, "MIGRATIONS_DIRECTORY", directory)
        return directory

    return write_revisions


def test_migrations_produce_declared_schema(tmp_path):
    with open_connection(None) as migrated, open_connection(None) as new:
        schema_version.migrate_schema(migrated, tmp_path)
        schema_version.create_schema(new)
        assert compare_metadata(MigrationContext.configure(migrated), metadata) == []
        for name in metadata.tables:
            columns = f"PRAGMA table_info({name})"
            assert migrated.exec_driver_sql(columns).all() == new.exec_driver_sql(columns).all()


def test_older_file_is_backed_up_migrated_and_editable(campaign, install_revisions):
    original = dump_tables(campaign)
    install_revisions(REBUILD_TEAMS)
    with Campaign.open_file(campaign.file.path) as migrated:
        assert list_team_names(migrated) == ["Team A", "Team B", "Team C"]
        assert dump_tables(migrated)["vehicle"] == original["vehicle"]
        assert migrated.undo_label is None
        add_team(migrated, "D")
        migrated.undo_step()
        assert audit_campaign(migrated.db) == []
        (backup,) = (
            b for b in migrated.backups.list_backups() if b.trigger is BackupTrigger.MIGRATION
        )
    shutil.copy(backup.path, campaign.file.path)
    assert dump_tables(campaign) == original


def test_snapshot_migrates_without_changing_file(campaign, install_revisions):
    before = campaign.file.path.read_bytes(), campaign.backups.list_backups()
    install_revisions(REBUILD_TEAMS)
    with Campaign.open_snapshot(campaign.file.path) as reader:
        assert list_team_names(reader)[0] == "Team A"
    assert (campaign.file.path.read_bytes(), campaign.backups.list_backups()) == before


@pytest.mark.parametrize("invalid_sql", ["SELECT * FROM nowhere", "DELETE FROM team"])
def test_failed_migration_leaves_file_unchanged(campaign, install_revisions, invalid_sql):
    before = campaign.file.path.read_bytes()
    install_revisions(REBUILD_TEAMS, f" op.execute({invalid_sql!r})")
    for _ in range(2):
        with pytest.raises(StorageError, match=r"couldn't be upgraded .* and is unchanged"):
            Campaign.open_file(campaign.file.path)
    assert campaign.file.path.read_bytes() == before
    assert [backup.trigger for backup in campaign.backups.list_backups()] == [
        BackupTrigger.MIGRATION,
        BackupTrigger.OPENING,
    ]


@pytest.mark.parametrize("missing_directory", ["versions", "."])
def test_missing_revisions_raise_storage_error(campaign, install_revisions, missing_directory):
    before = campaign.file.path.read_bytes()
    shutil.rmtree(install_revisions(REBUILD_TEAMS) / missing_directory)
    with pytest.raises(StorageError, match="Install Rally Marshal again"):
        Campaign.open_file(campaign.file.path)
    assert campaign.file.path.read_bytes() == before
