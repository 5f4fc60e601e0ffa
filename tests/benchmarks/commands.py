"""Subcommand run times, and the campaign file's size."""

import random
import statistics

from benchmarks.campaigns import SIZES, measure_command
from benchmarks.table import Measurement

COMPARED_SIZES = ("long", "usual")


def write_past_results(environment, size):
    """Write a CSV file of stage times that scales with size, and return its path."""
    rng, path = random.Random(environment.seed), environment.create_temp_path(".csv")
    rally_count = SIZES[size][2]
    car_count, stage_count = 12 * max(rally_count // 20, 1), 160
    rows = [
        f"{stage},Car {car},{rng.randint(20, 59)}:{rng.randint(100, 599) / 10}"
        for stage in range(1, stage_count + 1)
        for car in range(1, car_count + 1)
    ]
    path.write_text("\n".join(["Stage,Car,Time", *rows]))
    return path


def run_benchmarks(environment):
    def compare_sizes(label, measure_size):
        usual_seconds = statistics.median(measure_size("usual") for _ in range(3))
        return Measurement(
            f"`{label}`, long", measure_size("long"), usual_seconds, 12, "usual", "s"
        )

    megabytes = [
        environment.get_campaign_path(size).stat().st_size / 1e6 for size in COMPARED_SIZES
    ]
    yield Measurement("Campaign file, long", megabytes[0], 100, 1, "limit", "MB")
    yield Measurement("Campaign file, long", *megabytes, 10.5, "usual", "MB")
    yield Measurement(
        "`simulate`, long", *map(environment.get_generation_time, COMPARED_SIZES), 12, "usual", "s"
    )
    runs = [
        [measure_command("standings", environment.get_campaign_path(s)) for s in COMPARED_SIZES]
        for _ in range(7)
    ]
    seconds = map(statistics.median, zip(*runs, strict=True))
    yield Measurement("`standings`, long", *seconds, 1.1, "usual")
    yield compare_sizes(
        "check", lambda size: measure_command("check", environment.get_campaign_path(size))
    )
    yield compare_sizes(
        "import",
        lambda size: measure_command(
            "import",
            environment.create_temp_path(".rally"),
            "results",
            write_past_results(environment, size),
        ),
    )
    for suffix in (".json", ".xlsx", ".html"):
        yield compare_sizes(
            f"export {suffix}",
            lambda size, e=suffix: measure_command(
                "export",
                environment.get_campaign_path(size),
                environment.create_temp_path(e),
                "--referee",
            ),
        )
