"""Runs commands in any order on a real file, with undo, redo and reopening between them."""

import inspect
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import note
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from rallymarshal.campaign.corrections import commands as correction_commands
from rallymarshal.campaign.events.autoplay import play_stage
from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import answer_open_questions, open_stage, submit_answers
from rallymarshal.core import ledger
from rallymarshal.core.errors import StorageError, UserError
from rallymarshal.games.death_rally.commands import (
    characters,
    clones,
    fights,
    garage,
    pit_stop,
    rallies,
)
from rallymarshal.storage.undo import get_next_undo
from support.files import dump_tables
from support.paddock import PaddockDriver
from support.state_machine import fighting, invariants, paddock, racing
from support.state_machine.strategies import ArgumentPicker, NoCandidateError

SEEDS = st.integers(0, 2**32)
_GENERAL_GROUPS = (
    paddock.PADDOCK_COMMANDS,
    racing.EVENT_COMMANDS,
    racing.ANSWER_COMMANDS,
    racing.ADVANCE_COMMANDS,
)
COMMAND_GROUPS = (
    *_GENERAL_GROUPS,
    racing.START_COMMANDS,
    racing.FIGHT_COMMANDS,
    fighting.TRACKED_FIGHT_COMMANDS,
    racing.OTHER_GAME_COMMANDS,
)
COMMANDS = {command for group in COMMAND_GROUPS for command in group}
_CREW_AND_VEHICLE_COMMANDS = {
    command: build_arguments
    for group in (*_GENERAL_GROUPS, racing.FIGHT_COMMANDS)
    for command, build_arguments in group.items()
    if inspect.getmodule(command) in (characters, clones, garage, correction_commands)
    or command
    in (
        fights.set_fates,
        pit_stop.perform_job,
        rallies.withdraw_entrant,
        play_stage,
        submit_answers,
    )
}
_COMMANDS_PER_RULE = 6
_TEAM_STYLES = {"A": "", "B": "", "C": "reckless"}
_MAX_ATTEMPTS = 20


class CampaignMachine(RuleBasedStateMachine):
    """Hypothesis gives each rule a seed, from which ArgumentPicker chooses valid arguments."""

    accepted_counts = Counter()

    def __init__(self):
        super().__init__()
        self.directory, self.campaign = TemporaryDirectory(), None
        self.pick_count = 0

    @initialize(
        seed=SEEDS, start=st.sampled_from([rallies.start_rally] * 2 + [*racing.START_COMMANDS])
    )
    def create_campaign(self, seed, start):
        self.seed = seed

        def populate_campaign(draft):
            drivers = [
                PaddockDriver(draft, name=name, style=style).driver_id
                for name, style in _TEAM_STYLES.items()
            ]
            draft.execute_command(clones.order_clone, character_id=drivers[0], programmed=True)
            prestige_balances = {
                ledger.get_prestige_account(driver): 40 for driver in drivers
            }  # Prestige makes encounters more likely.
            draft.execute_command(teams.set_opening_balances, balances=prestige_balances)

        path = Path(self.directory.name) / "machine.rally"
        self.campaign = Campaign.create_file(path, seed=str(seed), prepare=populate_campaign)
        self.campaign.backups.automatic = False
        self.snapshots = {self._get_undo_step_id(): dump_tables(self.campaign)}
        self.first_step = self._get_undo_step_id()
        self.try_command(start, racing.START_COMMANDS[start], seed)

    def teardown(self):
        if self.campaign:
            self.campaign.close()
        self.directory.cleanup()

    @rule(seed=SEEDS)
    def run_paddock_commands(self, seed):
        self._run_random_commands(seed, paddock.PADDOCK_COMMANDS, paddock.PADDOCK_COMMANDS)

    @rule(seed=SEEDS)
    def advance_events(self, seed):
        self._run_random_commands(
            seed, racing.ADVANCE_COMMANDS, racing.ADVANCE_COMMANDS, racing.START_COMMANDS
        )

    @rule(seed=SEEDS)
    def run_fight_commands(self, seed):
        with suppress(NoCandidateError):
            self.try_command(
                open_stage, lambda picker: {"event_id": picker.pick_event(racing.RALLY).id}, seed
            )
            self.try_command(answer_open_questions, racing.build_play_until_fights_args, seed)
        self._run_random_commands(
            seed, *[racing.FIGHT_COMMANDS] * 12, *[fighting.TRACKED_FIGHT_COMMANDS] * 6
        )

    @rule(seed=SEEDS)
    def run_crew_and_vehicle_commands(self, seed):
        """Change crews and vehicles, which an open stage or a correction may also change."""
        self._run_random_commands(seed, *[_CREW_AND_VEHICLE_COMMANDS] * 12)

    @rule(seed=SEEDS)
    def run_other_game_commands(self, seed):
        self._run_random_commands(
            seed, *[racing.OTHER_GAME_COMMANDS] * 8, racing.ANSWER_COMMANDS, racing.START_COMMANDS
        )

    @rule(undo_count=st.integers(1, 4), at_once=st.booleans(), redo_count=st.integers(0, 4))
    def undo_and_redo(self, undo_count, at_once, redo_count):
        target = max(self._get_undo_step_id() - undo_count, self.first_step)
        if at_once and target < self._get_undo_step_id():
            self.campaign.undo_step(to_step_id=target)
        while self._get_undo_step_id() > target:
            self.campaign.undo_step()
            self._assert_matches_snapshot()
        assert self._get_undo_step_id() == target
        self._assert_matches_snapshot()
        for _ in range(redo_count):
            if self.campaign.redo_label is not None:
                self.campaign.redo_step()
                self._assert_matches_snapshot()

    @rule()
    def reopen_campaign(self):
        cached_views, path = invariants.snapshot_views(self.campaign.db), self.campaign.file.path
        labels = self.campaign.undo_label, self.campaign.redo_label
        self.campaign.close()
        self.campaign = Campaign.open_file(path, back_up=False)
        self.campaign.backups.automatic = False
        assert invariants.snapshot_views(self.campaign.db) == cached_views
        assert (self.campaign.undo_label, self.campaign.redo_label) == labels
        self._assert_matches_snapshot()
        invariants.assert_open_events_are_playable(self.campaign)
        invariants.assert_reports_render(self.campaign.db)

    def try_command(self, command, build_arguments, seed):
        before = self._get_undo_step_id()
        try:
            arguments = build_arguments(self._create_picker(seed))
            self.log_note(f"{command.__module__}.{command.__name__}({arguments})")
            self.campaign.execute_command(command, **arguments)
        except StorageError:
            raise
        except UserError as error:
            self.log_note(f"  rejected: {error}")
            assert self._get_undo_step_id() == before
        if self._get_undo_step_id() == before:
            self._assert_matches_snapshot()
            return
        assert self._get_undo_step_id() == before + 1
        assert self.campaign.undo_label
        self.accepted_counts[command] += 1
        self.snapshots[self._get_undo_step_id()] = dump_tables(self.campaign)
        invariants.assert_invariants(self.campaign.db)

    def log_note(self, text):
        note(text)

    def _run_random_commands(self, seed, *preferred_groups):
        for _ in range(_COMMANDS_PER_RULE):
            picker = self._create_picker(seed)
            for _ in range(_MAX_ATTEMPTS):
                command, build_arguments = picker.pick_item(
                    picker.pick_from(*preferred_groups, *_GENERAL_GROUPS).items()
                )
                with suppress(NoCandidateError):
                    self.try_command(command, build_arguments, seed)
                    break
        invariants.snapshot_views(self.campaign.db)
        invariants.assert_empty_correction_is_noop(self.campaign)

    def _create_picker(self, seed):
        self.pick_count += 1
        return ArgumentPicker(self.campaign, f"{self.seed}/{self.pick_count}/{seed}")

    def _get_undo_step_id(self):
        step = get_next_undo(self.campaign.db)
        return step.id if step else 0

    def _assert_matches_snapshot(self):
        assert dump_tables(self.campaign) == self.snapshots[self._get_undo_step_id()]
