"""Work whose cost must not grow faster than the race, the field or the import."""

import statistics

from PySide6.QtWidgets import QApplication

from benchmarks.playing import WindowHarness
from benchmarks.table import Measurement, measure_median_time
from rallymarshal.campaign.events import eligibility
from rallymarshal.campaign.events.autoplay import create_default_chooser
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages.commands import answer_open_questions
from rallymarshal.car_wars.design.generation_request import GenerationRequest
from rallymarshal.car_wars.design.generator import generate_design
from rallymarshal.car_wars.design.stat_line_writer import format_stat_line
from rallymarshal.core.dice import create_rng
from rallymarshal.games.death_race.commands.races import start_race
from rallymarshal.games.death_race.rules.answer_keys import build_lay_key
from rallymarshal.games.death_race.rules.setup import Starter
from rallymarshal.games.death_rally.commands.designs import get_catalog
from rallymarshal.games.death_rally.importers.stat_lines import parse_stat_lines
from rallymarshal.games.death_rally.importers.vehicles import import_vehicles
from rallymarshal.games.deaths_chase.commands.chases import start_chase
from rallymarshal.games.deaths_chase.rules.setup import Pilot
from rallymarshal.importers.sources import ImportSource

SECTION_COUNT, SAMPLE_COUNT = 200, 15


def measure_laying(harness, first_number):
    """Skip to section first_number, and return the median time to lay SAMPLE_COUNT sections."""
    session, name = harness.session, f"from section {first_number}"
    choose_default = create_default_chooser(session.db, session.stage_state.stage)

    def choose_answer(result, question):
        is_due = question.is_open and question.key != build_lay_key(first_number)
        return choose_default(result, question) if is_due else None

    session.run_command(answer_open_questions, stage_id=session.stage_id, choose=choose_answer)
    while len(harness.times[name]) < SAMPLE_COUNT:
        lay_key = build_lay_key(session.result.laid_count + 1)
        is_laying = harness.driver.race_window.input_controller.key == lay_key
        harness.make_next_entry("death-race", name if is_laying else "entry")
    return harness.get_median_time(name)


def measure_sections(environment):
    """Compare the median of the sections up to 200 with that of those around 25."""
    harness = WindowHarness(environment, "twelve")
    entries = eligibility.build_team_entries(harness.session.db, min_count=2, max_count=6)
    starters = [(entry, Starter()) for entry in entries]
    harness.session.show_event(
        harness.campaign.execute_command(start_race, starters=starters, length=SECTION_COUNT)
    )
    early = measure_laying(harness, 25 - SAMPLE_COUNT // 2)
    late = measure_laying(harness, SECTION_COUNT + 1 - SAMPLE_COUNT)
    harness.close()
    return Measurement("Death Race: laying section 200", late, early, 1.5, "section 25")


def measure_chase_entry(environment, pilot_count):
    """Return the mean time of an entry in the first two rounds of a Death's Chase."""
    harness = WindowHarness(environment, "wide")
    entries = eligibility.build_team_entries(harness.session.db, min_count=2, max_count=pilot_count)
    starters = [(entry, Pilot(8)) for entry in entries]
    harness.session.show_event(harness.campaign.execute_command(start_chase, starters=starters))
    while len(harness.times["close"]) < 2:
        harness.make_next_entry("deaths-chase")
    harness.close()
    return statistics.mean(harness.times["entry"])


def measure_vehicle_import(environment, vehicle_count):
    """Return the time to import vehicle_count vehicles of one name into a new campaign."""
    with Campaign.create_in_memory(environment.create_temp_path(".rally")) as campaign:
        catalog, rng = get_catalog(campaign.db), create_rng(str(environment.seed), "import")
        line = format_stat_line(catalog, generate_design(catalog, GenerationRequest(20_000), rng))
        source_path = environment.create_temp_path(".txt")
        source_path.write_text("\n\n".join([line] * vehicle_count), encoding="utf-8")
        lines = parse_stat_lines(ImportSource.from_file(source_path), catalog)
        assert len(lines.vehicles) == vehicle_count
        return measure_median_time(
            lambda: campaign.preview_command(import_vehicles, lines=lines, team="Benchmark"), 3
        )


def run_benchmarks(environment):
    _application = QApplication.instance() or QApplication([])
    yield measure_sections(environment)
    seconds = [measure_chase_entry(environment, pilot_count) for pilot_count in (24, 6)]
    yield Measurement("Death's Chase: an entry with 24 pilots", *seconds, 1.5, "with 6")
    seconds = [measure_vehicle_import(environment, count) for count in (1000, 100)]
    yield Measurement("Importing 1,000 vehicles of one name", *seconds, 12, "for 100")
