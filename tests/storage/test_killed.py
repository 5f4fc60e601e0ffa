"""Set RALLY_MARSHAL_KILLS=200 for the long run."""

import os
import random
import subprocess
import sys
import time

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.service import Campaign
from rallymarshal.storage.rows import LogEntry
from support.files import build_subprocess_environment
from support.rallies import RallyDriver

KILL_COUNT = int(os.environ.get("RALLY_MARSHAL_KILLS", "3"))
KILLS_PER_CAMPAIGN = 10


def play_until_killed(path, delay):
    command = [sys.executable, "-m", "support.endless_play", path]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=build_subprocess_environment(),
    ) as process:
        first_line = process.stdout.readline()
        time.sleep(delay)
        assert process.poll() is None
        process.kill()
        assert process.stderr.read() == ""
        return {line[:-1] for line in (first_line, *process.stdout) if line.endswith("\n")}


def test_killed_process_loses_no_acknowledged_entry(tmp_path):
    rng, mid_commit_count, entry_count = random.Random(4), 0, 0
    for kill_index in range(KILL_COUNT):
        if kill_index % KILLS_PER_CAMPAIGN == 0:
            path, acknowledged = tmp_path / f"{kill_index}.rally", set()
            with Campaign.create_file(path, seed=str(kill_index)) as campaign:
                RallyDriver(campaign)
        new_entries = play_until_killed(path, rng.uniform(0, 0.25))
        assert new_entries
        acknowledged |= new_entries
        entry_count += len(new_entries)
        mid_commit_count += path.with_name(f"{path.name}-journal").exists()
        with (Campaign.open_file if kill_index % 2 else Campaign.open_snapshot)(path) as campaign:
            assert audit_campaign(campaign.db) == []
            assert acknowledged <= {entry.text for entry in campaign.db.find_rows(LogEntry)}
            for backup in campaign.backups.list_backups()[:1]:
                with Campaign.open_snapshot(backup.path) as snapshot:
                    assert audit_campaign(snapshot.db) == []
    print(
        f"{KILL_COUNT} kills, {mid_commit_count} inside a transaction, "
        f"{entry_count} entries acknowledged"
    )
