"""Prints a table of ratios. Each figure is measured beside its baseline, in the same run."""

import argparse
import compileall
import os
import secrets
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.campaigns import BenchmarkEnvironment
from benchmarks.table import TABLE_HEADER
from support.home_directory import get_home_variables

BENCHMARK_MODULES = (
    "keys",
    "launching",
    "playing",
    "scaling",
    "commands",
    "analysis",
    "design",
    "combat",
    "fights",
)


def main():
    parser = argparse.ArgumentParser(prog="bootstrap.py bench", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(BENCHMARK_MODULES))
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="default: new")
    parser.add_argument("--keep", type=Path, help="directory that caches generated campaigns")
    options = parser.parse_args()
    for package in ("app", "ui"):  # As in any install, where the libraries are compiled too.
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    with tempfile.TemporaryDirectory() as temp_directory:
        # Isolate the run from the user's settings and backups.
        os.environ.update(get_home_variables(Path(temp_directory)))
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

        environment = BenchmarkEnvironment(
            options.keep or Path(temp_directory), Path(temp_directory), options.seed
        )
        print(f"Seed {options.seed}, on {os.environ['QT_QPA_PLATFORM']}", file=sys.stderr)
        print(TABLE_HEADER)
        for module_name in options.parts or BENCHMARK_MODULES:
            for measurement in import_module(f"benchmarks.{module_name}").run_benchmarks(
                environment
            ):
                print(measurement, flush=True)


main()
