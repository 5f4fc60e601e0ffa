"""Every command, in any order. STATE_MACHINE_RUNS=200 plays that many fresh, long campaigns."""

import inspect
import os
import pkgutil
from importlib import import_module

from hypothesis import Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from rallymarshal.campaign import log
from rallymarshal.campaign.corrections.commands import evaluate_correction
from rallymarshal.campaign.events.lifecycle import create_event
from rallymarshal.campaign.stages.commands import record_action
from rallymarshal.games.death_rally.commands.past_rallies import add_imported_stage
from rallymarshal.games.death_rally.importers.encounters import replace_encounters
from rallymarshal.games.death_rally.importers.past_results import import_results
from rallymarshal.games.death_rally.importers.roster_sync import import_roster
from rallymarshal.games.death_rally.importers.vehicles import import_vehicles
from rallymarshal.importers.house_rules import import_house_rules
from support.state_machine.machine import COMMANDS, CampaignMachine

RUN_COUNT = int(os.environ.get("STATE_MACHINE_RUNS", "0"))

INTERNAL_COMMANDS = {
    evaluate_correction,
    add_imported_stage,
    create_event,
    record_action,
    replace_encounters,
    import_house_rules,
    import_results,
    import_roster,
    import_vehicles,
}


def test_undo_and_ledger_invariants_hold_for_any_command_order():
    quick_settings = settings(max_examples=10, stateful_step_count=12, phases=[Phase.generate])
    long_settings = settings(max_examples=RUN_COUNT or 1, stateful_step_count=40, derandomize=False)
    run_state_machine_as_test(
        CampaignMachine, settings=long_settings if RUN_COUNT else quick_settings
    )
    assert len(CampaignMachine.accepted_counts) > 40


def can_set_undo_label(function, visited):
    """Return whether function, or any function that it references, calls set_undo_label."""
    if function is log.set_undo_label:
        return True
    names, scope = function.__code__.co_names, function.__globals__
    references = [scope[name] for name in names if name in scope]
    references += [
        getattr(m, name, None) for m in references if inspect.ismodule(m) for name in names
    ]
    callees = {f for f in references if inspect.isfunction(f)} - visited
    visited |= callees
    return any(can_set_undo_label(f, visited) for f in callees)


def find_commands(package):
    """Yield package's public functions that take only db positionally and set an undo label."""
    path = import_module(f"rallymarshal.{package}").__path__
    for module_info in pkgutil.walk_packages(path, f"rallymarshal.{package}."):
        for name, function in inspect.getmembers(
            import_module(module_info.name), inspect.isfunction
        ):
            code = function.__code__  # Unlike a signature, this evaluates no annotation.
            positional_names = code.co_varnames[: code.co_argcount]
            is_public = not name.startswith("_")
            if is_public and positional_names == ("db",) and can_set_undo_label(function, set()):
                yield function


def test_state_machine_covers_every_command():
    commands = {
        f
        for package in ("campaign", "analysis", "importers", "exporters", "games")
        for f in find_commands(package)
    }
    assert commands - COMMANDS == INTERNAL_COMMANDS, (
        "Add each new command to a table in tests/support/state_machine."
    )
