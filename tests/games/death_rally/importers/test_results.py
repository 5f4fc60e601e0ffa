import io
from datetime import timedelta

import pytest
import xlsxwriter
from msgspec.structs import replace

from rallymarshal.campaign.backup.integrity_check import audit_campaign
from rallymarshal.campaign.corrections.commands import Correction, apply_correction
from rallymarshal.campaign.events import lifecycle
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.service import Campaign
from rallymarshal.campaign.stages import state as stage_state
from rallymarshal.campaign.stages.commands import open_stage
from rallymarshal.campaign.views.pending_items import list_pending_items
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.exporters.export_types import ExportRequest
from rallymarshal.exporters.service import render_export
from rallymarshal.games.death_rally.commands import past_rallies, rallies, roster
from rallymarshal.games.death_rally.importers.past_results import build_result_rows
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.importers.sources import ImportCancelledError
from rallymarshal.storage.rows import Balance, Event, EventState, Stage, Team
from support.importing import (
    TIMES_CSV,
    build_workbook,
    list_diagnostics,
    prepare_import,
    run_import,
)
from support.rallies import RallyDriver, set_house_rule

# Ant's DNF is twice the mean of 2:00.0 and 2:00.1.
EXPECTED_STANDINGS = [("Bee", 1, 2000), ("Cat", 2, 2001), ("Ant", 3, 3001), ("Dog", None, 900)]


def get_standings(campaign, event_id):
    entrant_infos = entrants.get_entrant_infos(campaign.db, event_id)
    rows = stage_state.get_standings(campaign.db, event_id, published=True)
    return [(entrant_infos[row.entrant].name, row.position, row.total) for row in rows]


def get_entrant_ids(campaign, event_id):
    return {
        entrant_info.name: car
        for car, entrant_info in entrants.get_entrant_infos(campaign.db, event_id).items()
    }


def get_cash_balances(campaign):
    return [
        postings.get_balance(campaign.db, ledger.get_cash_account(team.id))
        for team in campaign.db.find_rows(Team)
    ]


@pytest.mark.parametrize(
    "content",
    [
        TIMES_CSV,
        TIMES_CSV.encode("utf-16"),
        f"```csv\n{TIMES_CSV}```\n",
        "\ufeffOur rally\r\n\r\n" + TIMES_CSV.upper().replace(",", ";").replace(".", ",").title(),
        "Pos\tCar\tSS1\tSS2\tPenalty\tTotal\n3\tAnt\t1:00\tdnf\n1\tBee\t1m 10s\t0:02:00\t0:10\n"
        "2\tCat\t1:20\t2:00,1\n\tDog\t1:30\t-\n",
        build_workbook(
            [
                ["Car", "Paris", "Reims"],
                ["Ant", timedelta(seconds=60), "DNF"],
                ["Bee", timedelta(seconds=80), timedelta(seconds=120)],
                ["Cat", timedelta(seconds=80), timedelta(seconds=120.1)],
                ["Dog", timedelta(seconds=90)],
            ],
            origin=(2, 1),
        ),
    ],
    ids=["long", "utf-16", "from a chat", "european", "wide", "time cells"],
)
def test_every_format_gives_same_standings_in_one_undo_step(campaign, content):
    assert get_standings(campaign, run_import(campaign, "results", content)) == EXPECTED_STANDINGS
    assert {row.kind for row in campaign.db.find_rows(Balance)} == {"time"}
    assert audit_campaign(campaign.db) == []
    campaign.undo_step()
    assert campaign.db.find_rows(Event) == campaign.db.find_rows(Team) == ()


def test_unitless_time_requires_unit(campaign):
    content = "Stage,Car,Time\n1,Ant,1.5\n"
    assert list_diagnostics(prepare_import(campaign, "results", content))[0].startswith(
        "Row 2: “1.5” has no unit"
    )
    for unit, seconds in (("seconds", 1.5), ("minutes", 90)):
        assert prepare_import(campaign, "results", content, unit=unit).to_json()["cars"][0][
            "times"
        ] == [seconds]


def test_errors_are_listed_by_row_and_nothing_is_stored(campaign):
    content = "Stage,Car,Time\n1,Ant,1:75.0\n1,Bee,1:00.0\n\n1,bee,1:01.0\n1,Cat,1:02,5\n"
    assert [p.row for p in prepare_import(campaign, "results", content).diagnostics.errors] == [
        2,
        5,
        6,
    ]
    with pytest.raises(ValidationError, match="Row 5: Bee already has a time for stage 1"):
        run_import(campaign, "results", content)
    assert campaign.undo_label is None


@pytest.mark.parametrize(
    ("mistyped_row", "expected_error"),
    [
        ("Two,Ant,Red", "Row 6: “Two” isn't a stage number."),
        ("2,Ant,Rde", "Row 6: Ant is under Rde here, but under Red in row 2."),
    ],
)
def test_typo_does_not_create_stage_or_car(campaign, mistyped_row, expected_error):
    content = TIMES_CSV.replace("2,Ant,Red", mistyped_row)
    assert list_diagnostics(prepare_import(campaign, "results", content))[0] == expected_error


def test_missed_stage_uses_non_finisher_time(campaign):
    event = run_import(campaign, "results", "Car,1,2\nAnt,1:00.0,1:00.0\nBee,,1:00.0\n")
    assert get_standings(campaign, event) == [("Ant", 1, 1200), ("Bee", 2, 1800)]


def test_cancellation_rolls_back_import(campaign):
    def cancel_import(completed_count, total):
        if completed_count:
            raise ImportCancelledError

    with pytest.raises(ImportCancelledError):
        campaign.execute_command(
            prepare_import(campaign, "results", TIMES_CSV).run_import, cancel_import
        )
    assert campaign.db.find_rows(Stage) == ()


def test_imported_rally_pays_at_most_once(campaign):
    event = run_import(campaign, "results", TIMES_CSV)
    assert get_cash_balances(campaign) == [0, 0]
    campaign.execute_command(lifecycle.settle_event, event_id=event)
    assert get_cash_balances(campaign) == [4000, 10000]
    with pytest.raises(ValidationError, match="already here, as Old rally"):
        run_import(campaign, "results", TIMES_CSV)


def test_already_paid_rally_pays_nothing_after_correction(campaign):
    event = run_import(campaign, "results", TIMES_CSV, paid=True)
    assert campaign.db.get_row(Event, event).state is EventState.SETTLED
    stage = campaign.db.find_last_row(Stage.Filter(number=2))
    change = {answer_keys.get_stage_time_key(get_entrant_ids(campaign, event)["Ant"]): 600}
    campaign.execute_command(apply_correction, correction=Correction(stage.id, change))
    assert get_standings(campaign, event)[0] == ("Ant", 1, 1200)
    assert get_cash_balances(campaign) == [0, 0]


def test_correction_recomputes_non_finisher_time(campaign):
    event = run_import(campaign, "results", TIMES_CSV)
    change = {answer_keys.get_stage_time_key(get_entrant_ids(campaign, event)["Cat"]): 1000}
    correction = Correction(campaign.db.find_last_row(Stage.Filter(number=2)).id, change)
    campaign.execute_command(apply_correction, correction=correction)
    assert get_standings(campaign, event)[:3] == [
        ("Cat", 1, 1800),
        ("Bee", 2, 2000),
        ("Ant", 3, 2800),
    ]


def test_imported_rally_resumes_once_cars_are_eligible(campaign):
    set_house_rule(campaign, "switches.encounters", False)
    event = run_import(campaign, "results", TIMES_CSV)
    cars = get_entrant_ids(campaign, event)
    preparations = {
        cars["Cat"]: past_rallies.EntrantDetails("Green", 3, 2),
        cars["Bee"]: past_rallies.EntrantDetails("", 2),
    }
    campaign.execute_command(
        past_rallies.resume_rally, event_id=event, stage_count=3, cars=preparations
    )
    (pending,) = (item for item in list_pending_items(campaign.db) if item.kind == "unready")
    assert pending.text.startswith("Ant needs an HC and a driver")
    campaign.execute_command(open_stage, event_id=event)
    rally = RallyDriver.__new__(RallyDriver)
    rally.campaign, rally.db, rally.event_id, rally.ids = campaign, campaign.db, event, cars
    rally.names = {car: name for name, car in cars.items()}
    rally.play_until_fights(Bee=60, Cat=50)
    rally.close_stage()
    assert get_standings(campaign, event)[:3] == [
        ("Bee", 1, 38000),
        ("Cat", 2, 45201),
        ("Ant", 3, 82201),
    ]
    assert campaign.db.get_row(Event, event).state is EventState.OVER


def test_exported_results_round_trip_to_same_standings(campaign, tmp_path):
    rally = RallyDriver(campaign, stage_count=2)
    rally.play_until_fights(A1=70, B1=60, C1=50)
    rally.close_stage()
    campaign.execute_command(
        rallies.adjust_time, entrant_id=rally.ids["A1"], tenths=-55, reason="Baulked"
    )
    rally.play_until_fights(A1=70, B1=60, C1=50)
    rally.close_stage()
    campaign.execute_command(rallies.withdraw_entrant, entrant_id=rally.ids["B1"])
    with Campaign.create_file(tmp_path / "other.rally") as other:
        event = run_import(
            other, "results", build_workbook(build_result_rows(campaign.db, rally.event_id))
        )
        assert get_standings(other, event) == get_standings(campaign, rally.event_id)


def read_times(campaign, content):
    prepared = prepare_import(campaign, "results", content)
    prepared.diagnostics.raise_for_errors()
    return {car["name"]: (car["times"], car["penalties"]) for car in prepared.to_json()["cars"]}


@pytest.mark.parametrize(
    "content",
    [
        "Car,SS1,SS2,After 2,Running\nAnt,1:00,1:10,2:10,2:10\nFastest,1:00,1:10",
        "Car,Paris,Reims,So far,Best stage,Avg\nAnt,1:00,1:10,2:10,1:00,1:05",
        "Car,SS1 Time,SS1 Pos,SS2 Time,SS2 Pos,SS2 total\nAnt,1:00,1,1:10,1,2:10",
        "Car,Prologue,SS1\nAnt,1:00,1:10",
        "Car,SS1 Start,SS2 Finish\nAnt,1:00,1:10",
        "Stage,Car,Time\n1,Ant,1:00\n2,Ant,1:10\nOverall,Ant,2:10",
        "Stage,Car,Time\n1,Ant,1:00\n2,Ant,1:10\nTotals,,\n,Ant,2:10",
    ],
)
def test_summary_rows_and_columns_are_ignored(campaign, content):
    assert read_times(campaign, content) == {"Ant": ([60, 70], [0, 0])}


def test_per_stage_penalty_column_is_parsed(campaign):
    content = "Car,Stage 1,Stage 1 penalty,Stage 2\nAnt,1:00,0:10,1:10"
    assert read_times(campaign, content) == {"Ant": ([60, 70], [10, 0])}


def test_dnf_with_short_time_does_not_win_stage(campaign):
    content = "Stage,Car,Time,Status\n1,Ant,1:00\n1,Bee,0:20,DNF (crash)\n1,Cat,2:05,DNF"
    assert [times for times, _ in read_times(campaign, content).values()] == [[60], ["DNF"], [125]]


@pytest.mark.parametrize(
    ("content", "expected_error"),
    [
        ("Stage,Car,Time\n1,Ant,1:00\n1,Bee,+0:05.8", "is a gap to another car"),
        ("Stage,Car,Time\n1,Ant,1:00\n2,Ant.,1:10", "“Ant.” here is spelled “Ant” in row 2"),
        ("Car,SS1,SS2,Pit\nAnt,1:00,1:10,0:20", "“Pit” isn't a known column"),
    ],
)
def test_ambiguous_input_is_rejected(campaign, content, expected_error):
    with pytest.raises(ValidationError, match=expected_error):
        read_times(campaign, content)


def test_time_cells_without_seconds_produce_warning(campaign):
    sheet = build_workbook([["Car", "SS1"], ["Ant", timedelta(hours=1, minutes=35)]])
    _, note = prepare_import(campaign, "results", sheet).diagnostics.entries
    assert note.text.startswith("No time cell has any seconds, as in 1:35:00.0.")


def test_duplicate_event_name_produces_warning(campaign):
    run_import(campaign, "results", TIMES_CSV, name="Alps")
    (note,) = prepare_import(
        campaign, "results", "Car,SS1\nAnt,1:00.0", name="Alps"
    ).diagnostics.entries
    assert note.text == "There is already an event called Alps. This one would pay too."


def test_import_of_locally_played_rally_is_rejected(campaign):
    rally = RallyDriver(campaign, stage_count=2)
    for speeds in ((90, 80, 60), (95, 70, 65)):
        rally.play_until_fights(**dict(zip(rally.ids, speeds, strict=True)))
        rally.close_stage()
    campaign.execute_command(lifecycle.settle_event, event_id=rally.event_id)
    for car in rally.ids:
        campaign.execute_command(
            roster.save_vehicle, vehicle=replace(rally.get_vehicle(car), name=f"New {car}")
        )
    rows = build_result_rows(campaign.db, rally.event_id)
    rows[1][3] += 1  # One corrected time and renamed cars don't prevent the match.
    with pytest.raises(ValidationError, match="already here, as Custom rally"):
        run_import(campaign, "results", build_workbook(rows))


def test_time_cell_misread_as_hours_is_error(campaign):
    times = timedelta(seconds=95.2), timedelta(seconds=101), timedelta(hours=1, minutes=44)
    sheet = build_workbook([["Car", "SS1"], *zip("ABC", times, strict=True)])
    (error,) = prepare_import(campaign, "results", sheet).diagnostics.errors
    assert str(error).startswith("Row 4: 1:44:00.0 is far beyond the others.")


def test_roster_imported_after_results_links_their_cars(campaign):
    event = run_import(campaign, "results", "Car,SS1\nAnt,1:00.0\nBee,1:10.0")
    run_import(campaign, "roster", "Team,Cash,Car\nRed,0,ant\nBlue,0,Bee")
    campaign.execute_command(lifecycle.settle_event, event_id=event)
    assert get_cash_balances(campaign) == [5000, 3000]


def test_workbook_sheet_is_selectable_by_name(campaign):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as xlsx:
        for name, time in (("Dakar", "1:00.0"), ("Athens", "2:00.0")):
            sheet = xlsx.add_worksheet(name)
            sheet.write_row(0, 0, ["Car", "SS1"])
            sheet.write_row(1, 0, ["Ant", time])
    event = run_import(campaign, "results", buffer.getvalue(), sheet="Athens")
    assert (campaign.db.get_row(Event, event).name, get_standings(campaign, event)[0][2]) == (
        "Athens",
        1200,
    )
    with pytest.raises(ValidationError, match="no sheet “Rome”, only Dakar and Athens"):
        prepare_import(campaign, "results", buffer.getvalue(), sheet="Rome")


def test_lone_penalty_goes_to_last_stage_in_any_column_order(campaign):
    content = "Pos,Car,SS2,Penalty,SS1\n1.0,Ant,1:10,0:10,1:00"
    assert read_times(campaign, content) == {"Ant": ([60, 70], [0, 10])}


def test_car_excluded_after_last_stage_is_unranked_in_final_bulletin(campaign):
    run_import(campaign, "results", "Car,SS1,SS2,Status\nAnt,1:00,1:00,DSQ\nBee,1:10,1:10,")
    lines = render_export(campaign.db, ExportRequest("bulletin"), ".md", None).decode().splitlines()
    rows = [[cell.strip() for cell in line.split("|")] for line in lines if "2:20.0" in line]
    assert [(row[1], row[2].split()[-1]) for row in rows] == [("1", "Bee")]
    assert any("Ant" in line and "withdrawn" in line for line in lines)
