"""Hand-kept and published styles of input are read correctly, or block with a question."""

import json
from datetime import timedelta

import pytest

from rallymarshal import cli
from rallymarshal.core.errors import ValidationError
from rallymarshal.importers.questions import Answers
from rallymarshal.storage.rows import Team, Vehicle
from support.importing import HORNET_STAT_BLOCK, build_workbook, prepare_import, run_import


def read_content(campaign, kind, content, answers=None):
    prepared = prepare_import(campaign, kind, content, name="", answers=answers or Answers())
    prepared.diagnostics.raise_for_errors()
    return prepared.to_json()


def summarize_cars(content):
    return {
        car["name"]: (car["times"], sum(car["penalties"]), car["withdrawn"])
        for car in content["cars"]
    }


ANT = [125.1, 343.2], 0, False
PENALIZED_ANT = [125.1, 343.2], 10, False
BEE_ROW = "Bee,2:15.0,5:50.0"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "O/A,No,Crew,Class,SS 1,SS 2,Pen,Total,Diff 1st\n1,7,Ant,B2,2:05.1,5:43.2,0:10,7:58.3,",
            PENALIZED_ANT,
        ),
        ("Car,SS1,SS2,Notes\nAnt,2:05.1,5:43.2,-", ANT),
        (f"Car,SS1,SS2,Notes\n{BEE_ROW},\nAnt,2:05.1,,Retired (fire)", ([125.1], 0, True)),
        ("Car,Oak,Elm,Best,Total\nAnt,2:05.1,5:43.2,2:05.1,7:48.3", ANT),
        ("Car,SS1,SS2 (cancelled),SS3\nAnt,2:05.1,-,5:43.2", ANT),
        ("Car,SS1,Day 1,SS2,Day 2\nAnt,2:05.1,2:05.1,5:43.2,5:43.2", ANT),
        ("Car;WP 1;WP 2\nAnt;2:05,19;5:43,27", ANT),
        ("Car\tES1\tES2\nAnt\t2'05\"1\t5'43\"2", ANT),
        ("Car,SS1,SS2\nAnt,2:05.1 (3),5:43.2*", ANT),
        ("Car,SS1,SS2\nAnt,2:05.1N,5m43.2s", ANT),
        ("Car,Pen y Bont,Overall Hill,Day 1 total\nAnt,2:05.1,5:43.2,7:48.3", ANT),
        ("Car,Running Deer,Averageton\nAnt,2:05.1,5:43.2", ANT),
        ("Car,Oak,Oak penalty,Elm\nAnt,2:05.1,0:10,5:43.2", PENALIZED_ANT),
        (
            "Car,SS1,SS2,Penalties (s),Total incl. penalties\nAnt,2:05.1,5:43.2,10,7:58.3",
            PENALIZED_ANT,
        ),
        ("Car,30/03/2026,06/04/2026\nAnt,2:05.1,5:43.2", ANT),
        ("Car,SS1 (mm:ss),SS2 (mm:ss)\nTarget time,2:00,5:00\nAnt,2:05.1,5:43.2", ANT),
        ("Stage,Pos,Driver,Time,Gap\nSS1 Oak,1,Ant,2:05.1,\nSS2 Elm,1,Ant,5:43.2,", ANT),
        ("Stage,Car,Start,Finish,Time\n1,Ant,09:00:00,09:02:05,2:05.1\n2,Ant,,,5:43.2", ANT),
        ("Stage,Car,Time\n1,Ant,2:05.1\n2,Ant,Cancelled\n3,Ant,5:43.2", ANT),
        (f"Car,SS1,SS2,Total\n{BEE_ROW},8:05.0\nAnt,2:05.1,5:43.2,EXC", ([125.1, 343.2], 0, True)),
        (f"Car,SS1,SS2\n{BEE_ROW}\nAnt (DSQ),2:05.1,5:43.2", ([125.1, 343.2], 0, True)),
        (f"Car,SS1,SS2\n{BEE_ROW}\nRetirements\nAnt,2:05.1,5:43.2", ([125.1, 343.2], 0, True)),
        (f"Car,SS1,SS2,Status\n{BEE_ROW},\nAnt,2:05.1,,DNF", ([125.1], 0, True)),
        (f"Pos,Car,SS1,SS2\nClass A\n1,{BEE_ROW}\nClass B\n1,Ant,2:05.1,5:43.2", ANT),
    ],
)
def test_results_style_is_read(campaign, content, expected):
    assert summarize_cars(read_content(campaign, "results", content))["Ant"] == expected


@pytest.mark.parametrize(
    ("content", "expected_error", "answers", "expected"),
    [
        (
            "Car,Oak,Elm,Jump start\nAnt,2:05.1,5:43.2,0:10",
            '--column "Jump start=ROLE"',
            Answers({"jump start": "penalty"}),
            PENALIZED_ANT,
        ),
        (
            f"Car,Oak,Elm,Cones\nAnt,2:05.1,5:43.2,0:10\n{BEE_ROW},",
            "Cones=ROLE",
            Answers({"#4": "penalty"}),
            PENALIZED_ANT,
        ),
        ("Car,SS1,SS2,Cones\nAnt,2:05.1,5:43.2,2", "Cones=ROLE", Answers({"Cones": "ignore"}), ANT),
        (
            "Car,SS1,,SS2\nAnt,2:05.1,0:10,5:43.2",
            "#3=ROLE",
            Answers({"#3": "penalty"}),
            PENALIZED_ANT,
        ),
        (
            "Etappe,Wagen,Zeit\n1,Ant,2:05.1\n2,Ant,5:43.2",
            "TITLE=ROLE",
            Answers({"Etappe": "stage", "Wagen": "car", "Zeit": "time"}),
            ANT,
        ),
        (
            "Car,SS1,SS2,Notes\nAnt,2:05.1,5:43.2,Later disqualified",
            "Later disq",
            Answers({"Notes": "ignore"}),
            ANT,
        ),
        (
            f"Car,SS1,SS2\n{BEE_ROW}\nAnt,2:05.1,Gearbox",
            '--status "Gearbox=MEANING"',
            Answers(statuses={"gearbox": "dnf"}),
            ([125.1, "DNF"], 0, False),
        ),
        (
            "Car,SS1,SS2,Total\nAnt,2:05.1,5:43.2,7:58.3",
            "add up to 7:48.3.*--keep-row 2",
            Answers(rows={2: True}),
            ANT,
        ),
        (
            f"Pos,Car,SS1,SS2\n1,{BEE_ROW}\n2,Ant,2:05.1,5:43.2",
            "Ant has position 2",
            Answers({"Pos": "ignore"}),
            ANT,
        ),
        (
            "Car,SS1,SS2\nAnt,2:05.1,5:43.2\nAnt has a 10 s penalty",
            "--skip-row 3",
            Answers(rows={3: False}),
            ANT,
        ),
        (
            "Car,SS1,SS2\nAnt,2:05.1,5:43.2\nCourse record 2019,2:00.0,5:00.0\nPar,2:00.0,5:00.0",
            "“Par” may be a summary",
            Answers(rows={3: False, 4: False}),
            ANT,
        ),
        (
            build_workbook(
                [
                    ["Car", "SS1", "SS2", "Penalty"],
                    ["Ant", "2:05.1", "5:43.2", timedelta(minutes=10)],
                ]
            ),
            "may mean 0:10.0",
            Answers({"Penalty": "penalty-mmss"}),
            PENALIZED_ANT,
        ),
        (
            "Car,SS1,SS2,Notes\nAnt,2:05.1,5:43.2,+10s",
            r"“Notes” has “\+10s”",
            Answers({"Notes": "penalty"}),
            PENALIZED_ANT,
        ),
        (
            f"Car,SS1,SS2,Comment\n{BEE_ROW},Great drive\nAnt,2:05.1,5:43.2,Underweight",
            "has “Great drive” and “Underweight”",
            Answers({"Comment": "status"}, {"Great drive": "finished", "Underweight": "withdrawn"}),
            ([125.1, 343.2], 0, True),
        ),
        (
            "Ant gets 1:00 added\nCar,SS1,SS2\nAnt,2:05.1,5:43.2",
            "Row 1: The remark “Ant gets 1:00 added”.*--skip-row 1",
            Answers(rows={1: False}),
            ANT,
        ),
    ],
    ids=range(15),
)
def test_question_blocks_results_until_answered(
    campaign, content, expected_error, answers, expected
):
    with pytest.raises(ValidationError, match=expected_error):
        run_import(campaign, "results", content)
    assert summarize_cars(read_content(campaign, "results", content, answers))["Ant"] == expected


ROAD = "1d6", [(1, 3, "Oil"), (4, 5, "Ice"), (6, 6, "Mud")]
CRASH = "2d6", [(2, 4, "Skid"), (5, 9, "Spin"), (10, 12, "Roll")]
PERCENT_ROAD = "1d100", [(1, 50, "Oil"), (51, 80, "Ice"), (81, 100, "Mud")]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("* **1–3:** Oil\n* **4–5:** Ice\n* **6:** Mud", ROAD),
        ("[1-3] Oil\n[4-5] Ice\n[6] Mud", ROAD),
        ("1 bis 3 Oil\n4 bis 5 Ice\n6 Mud", ROAD),
        ("On a 1 to 3, Oil\nOn a 4 or 5, Ice\nOn a 6, Mud", ROAD),
        ("d8+d12 Road\n2-5 Oil\n6+ Ice", ("1d8+1d12", [(2, 5, "Oil"), (6, 20, "Ice")])),
        ("1d6 - 1d4 + 1\n1 or less Oil\n2-6 Ice", ("1d6-1d4+1", [(-2, 1, "Oil"), (2, 6, "Ice")])),
        ("Oil (1-3)\nIce (4-5)\nMud (6)", ROAD),
        ("1/2/3 = Oil\n4 or 5 = Ice\n6 = Mud", ROAD),
        ("On a 1-3: Oil\nOn a 4-5: Ice\nOn a 6: Mud", ROAD),
        ("1-3 → Oil\n4-5 → Ice\n6 → Mud", ROAD),
        ("1-3—Oil\n4-5—Ice\n6—Mud", ROAD),
        ("1-3 Oil     6 Mud\n4-5 Ice", ("1d6", [(1, 3, "Oil"), (4, 5, "Ice"), (6, 6, "Mud")])),
        ("Oil\t1-3\nIce\t4-5\nMud\t6", ROAD),
        ("Result,Odds\nOil,1/2\nIce,1/3\nMud,1 in 6", ROAD),
        ("Crash (roll two dice)\n<5 Skid\n5-9 Spin\n>9 Roll", CRASH),
        ("Roll 2D6 on this table:\n4 or under Skid\n5 to 9 Spin\n10 and up Roll", CRASH),
        ("2-4 Skid\n5-9 Spin\n10+ Roll", CRASH),
        ("Roll (2d6),Effect\n2-4,Skid\n5-9,Spin\n10+,Roll", CRASH),
        ("50% Oil\n30% Ice\n20% Mud", PERCENT_ROAD),
        ("Oil - 50%\nIce - 30%\nMud - 20%", PERCENT_ROAD),
        ("1. Oil\n1. Ice", ("1d2", [(1, 1, "Oil"), (2, 2, "Ice")])),
        ("Rare bird\nCommon cold", ("1d2", [(1, 1, "Rare bird"), (2, 2, "Common cold")])),
        ("1-3 Oil\n4 Ice (rare)", ("1d4", [(1, 3, "Oil"), (4, 4, "Ice (rare)")])),
        ("Hazards:\n- Oil\n- Ice", ("1d2", [(1, 1, "Oil"), (2, 2, "Ice")])),
    ],
)
def test_table_style_is_read(campaign, content, expected):
    table = read_content(campaign, "table", content)
    assert (table["dice"], [(r["from"], r["to"], r["text"]) for r in table["rows"]]) == expected


@pytest.mark.parametrize(
    ("kind", "content", "expected_error"),
    [
        ("table", "Oil x3\nIce x2\nMud", "seems to state odds"),
        ("table", "d6\n1-3 Oil\n4-5 Ice\nOtherwise: Mud", "Row 4.*seems to state odds"),
        ("table", "d6\n1,3,5 Oil\n2,4,6 Ice", "aren't consecutive"),
        ("table", "d4 Road\n1-2 Oil\n3-4 Ice\nd4 Sky\n1-2 Sun\n3-4 Fog", "Row 4"),
        ("table", "Result,Chance\nOil,50%\nIce,30%", "add up to 80.00%"),
        ("table", "Result,Tickets\nOil,5\nIce,3", "Tickets=ROLE"),
        ("table", "d100+d200+d4\n3-99 Oil\n100+ Ice", r"1d100\+1d200\+1d4"),
        ("table", "1 do 3 Oil\n4 Ice\n5 Mud", "Row 1.*Write 1-3"),
        ("table", "1 Oil\n2 Ice\n3 do 6 Mud", "Row 3.*Write 3-6"),
        ("results", "Car,Team,SS1\nSoll,-,2:00\nAnt,Red,2:05\nBee,Blue,2:15", "“Soll” has no team"),
        ("results", "#,Car,SS1\n1,Ant,2:05\n2,Bee,2:15\n,Soll,2:00", "^Row 4: “Soll” has no team"),
        ("results", "Car,SS1,SS2\nAnt,2:05,3:20\nBee,2:15,3:00\nBeste,2:05,3:00", "Beste” has the"),
        ("results", "Car,SS1,SS2\nAnt,2:05,3:20\nBee,2:15,3:00\nMedia,2:10,3:10", "Media” has the"),
        ("results", "Car,SS1\nAnt,2:05.1\nHors course\nBee,2:00.1", "Hors course.*--skip-row 3"),
        ("results", "Car,SS1,Wertung\nAnt,2:05.1,Aus\nBee,2:15.1,Ziel", "Wertung=ROLE"),
        ("results", "Car,SS1,Notes\nAnt,2:05.1,+30s jump start", "Notes=ROLE"),
        ("results", "Car,Oak,Elm,Strafe\nAnt,2:05.1,3:00.2,0:10.0", "Strafe=ROLE"),
        ("results", "Car,Oak,Écart\nAnt,2:05.1,0:00.0\nBee,2:15.3,0:10.2", "Écart=ROLE"),
        ("results", "Car,Oak,Elm,Beste\nAnt,2:05.1,3:00.2,2:05.1", "Beste=ROLE"),
        ("results", "Car,Oak,Elm,Penalty,Ende\nAnt,2:05.1,3:00.2,0:10,5:15.3", "Ende=ROLE"),
        ("roster", "Team,Cash\nRed,900\nBlue,700\nSumme,1600", "“Summe” may be a summary"),
        ("roster", "Team,Car,Driver,Beifahrer\nRed,Ant,Ada,Bo", "Beifahrer=ROLE"),
        ("table", "2d20kh1\n1-10 Oil\n11-20 Ice", "2d20kh1"),
        ("results", "Car,Off,Oak\nAnt,9:01,2:05.1\nBee,9:03,2:15.1", "Off=ROLE"),
        ("results", "Car,SS1\nAnt,2:05.1\nOver time limit\nBee,2:15.1", "Over time limit=MEANING"),
        ("results", "Car,SS1,Info\nAnt,2:05.1,Barred\nBee,2:15.1,", "Info=ROLE"),
        ("results", "Car,SS1,Remarks\nAnt,2:05.1,+1:00 jump start", "Remarks=ROLE"),
        ("results", "Car,SS1\nAnt,2:05.1\nScratch,2:05.1", "--skip-row 3"),
        ("roster", "Team,Bank\nRed,$9000", "Bank=ROLE"),
        ("roster", "Team,Cash\nRed,9000\nBlue,7000\nTotal,17000", "add up to 16,000"),
        ("roster", "Team,Car,Driver,Reserve driver\nRed,Ant,Ada,Bo", "Reserve driver=ROLE"),
        ("roster", "Team,Name,Car,Seat\nRed,Ada,Ant,Wheelman", "Wheelman=MEANING"),
        ("roster", "Team,Car,Type\nRed,Ant,Hovercraft", "Hovercraft=MEANING"),
        ("results", "Car,SS1,Penalty,Notes\nAnt,2:05.1,0:10,excluded", "Notes=ROLE"),
        ("results", "Car,SS1,Status,Notes\nAnt,2:05.1,DSQ,Reinstated", "Notes=ROLE"),
        ("results", "Car,SS1,Notes\nA,2:05,a\nB,2:06,b\nC,2:07,c\nD,2:08,d", "“b” and 2 more"),
        ("results", "Car,SS1\nAnt,2:05.1\nAdd 0:30 to Ant", "Add 0:30 to Ant.*--skip-row 3"),
        ("results", "Car,SS1\nAnt (+10s),2:05.1", "Car=ROLE"),
        ("results", "Car,SS1\nAnt (not scored),2:05.1", "Car=ROLE"),
        ("roster", "Team,Character\nRed,Ada - dead", "Character=ROLE"),
        ("roster", "Team,Car,Driver\nRed,Ant,Ada and Bo", "Driver=ROLE"),
        ("results", "Car,SS1,Gap\nAnt,2:05.1,DSQ", "Gap=ROLE"),
        ("results", "Car,Run 1,Run 2,Best\nAnt,2:05.1,2:30.0,2:05.1", "Best=ROLE"),
        ("roster", "Team,Character\nRed,Ada (deceased)", "Character=ROLE"),
        ("roster", "Team,Character\nRed,Ada\nRed (cont.),Bo", "Team=ROLE"),
        ("roster", "Team,Car,Crew\nRed,Ant,Ada / Bo", "Crew=ROLE"),
        ("roster", "Team,Car,Driver,Gunner\nRed,Ant,Ada,needs gunner", "Gunner=ROLE"),
        ("roster", "Team,Cash,Notes\nRed,900,owes $200", "Notes=ROLE"),
        ("table", '{"results": [{"range": [null, 4], "text": "Oil"}]}', "Row 1.*only one bound"),
        ("roster", "Team,Character\nRed,Ada\nDeceased,\n,Bo", "Row 3: “Deceased” may be a heading"),
        ("roster", "Team,Character\nRed,Ada\n,IN MEMORIAM\n,Bo", "Row 3.*may be a heading"),
        ("roster", "Team,Car\nRed,Ant\n,-- Wrecked cars --\n,Bee", "Row 3.*may be a heading"),
        ("roster", "Team,Character\nRed,Ada\nHall of shame:\nRed,Bo", "Row 3.*may be a heading"),
        ("results", "Car,After SS1,After SS2\nAnt,2:05.1,7:48.3", "running totals"),
        ("table", "Oil\nIce (rare)\nMud", "Row 2.*seems to state odds"),
        ("table", "Oil - very common\nIce\nMud", "Row 1.*seems to state odds"),
        ("table", "Oil\nUnlikely: Ice", "Row 2.*seems to state odds"),
        ("table", "Common:\nOil\nMud\n## Rare events\nIce", "Row 4.*seems to state odds"),
        ("table", "Oil,often\nIce,seldom", "Row 1.*seems to state odds"),
        ("table", "Oil^3\nIce^2\nMud", "seems to state odds"),
        ("table", "Oil 3\nIce 2\nMud 1", "seems to state odds"),
        ("table", "Roll 1d6: 1-2 Oil; 3-5 Ice; 6 Mud", "seems to state odds"),
        ("table", "1. Oil\n2. Bandits with:\n  1. Rifles\n3. Mud", "Row 3: The rolls start again"),
        ("table", "Roll,Result\n1-3,Oil\n4,Ice\n1-2,Sun\n3-4,Fog", "Row 4: The rolls start again"),
        ("vehicle", HORNET_STAT_BLOCK.replace("spoiler", "zapper front"), "zapper"),
    ],
)
def test_unexplained_input_blocks_import(campaign, kind, content, expected_error):
    with pytest.raises(ValidationError, match=expected_error):
        run_import(campaign, kind, content)


def test_heading_word_is_a_name_if_confirmed_or_beside_other_cells(campaign):
    content = "Team,Character\nFallen,Ada\nDead Heat,\nReserves,\n,Bo"
    teams = read_content(campaign, "roster", content, Answers(rows={4: True}))["teams"]
    assert [team["name"] for team in teams] == ["Fallen", "Dead Heat", "Reserves"]


def test_numeric_name_is_distinct_from_equal_boolean(campaign):
    rows = [["Team", "Character", "Dead", "Car"], ["Red", "Ada", True, 2], ["Red", "Bo", False, 1]]
    rows += [["Red", "Cy", False, 0]]
    (team,) = read_content(campaign, "roster", build_workbook(rows))["teams"]
    assert [car["name"] for car in team["cars"]] == ["2", "1", "0"]


def test_entry_list_has_no_placeholders_or_subtotals(campaign):
    content = (
        "No,Team,Driver,Navigator,Car,Body,Cash\n1,Red,Ada,t.b.c.,Ant,Mid-sized,5\n"
        "2,Red,Bo,Cy,Bee,Heavy trike,\n,Red Total,,,,,5"
    )
    (team,) = read_content(campaign, "roster", content)["teams"]
    assert team["cars"] == [
        {"name": "Ant", "kind": "car", "driver": "Ada"},
        {"name": "Bee", "kind": "trike", "driver": "Bo", "gunner": "Cy"},
    ]


def test_ditto_mark_repeats_team_and_confirmed_name_is_kept(campaign):
    content = "Team\tCharacter\nRed\tAda (Ace)\n〃\tBo\nditto\tCy"
    (team,) = read_content(campaign, "roster", content, Answers({"#2": "character"}))["teams"]
    assert [character["name"] for character in team["characters"]] == ["Ada (Ace)", "Bo", "Cy"]


def test_curly_apostrophe_matches_existing_names(campaign):
    run_import(campaign, "roster", "Team,Car\nHell's Belles,Devil's Own")
    run_import(campaign, "roster", "Team,Car\nHell’s Belles,Devil’s Own")
    assert (campaign.db.count_rows(Team), campaign.db.count_rows(Vehicle)) == (1, 1)


def test_foundry_markup_is_converted_and_secrets_are_left_out(campaign):
    text = (
        "<p>[[/r 1d6]] @UUID[Actor.x1]{bikers}, [[/gmr 2d6 # fuel]]{some} vans</p>"
        '<section class="secret">'
        "<section>An</section> ambush</section>"
    )
    results = [{"range": [1, 2], "text": text}, {"range": [], "text": "Unused"}]
    table = read_content(campaign, "table", json.dumps({"formula": "1d2", "results": results}))
    assert [(r["text"], r["description"]) for r in table["rows"]] == [("1d6 bikers, some vans", "")]


def test_command_line_options_answer_questions(tmp_path, capsys):
    source = tmp_path / "times.csv"
    source.write_text("Car,SS1,Late,Status\nPar,1:00.0\nAnt,2:05.1,0:10,\nBee,2:00.0,,OTL")
    command = ["import", str(tmp_path / "new.rally"), "results", str(source), "--format", "json"]
    assert cli.main([*command, "--column", "Early=penalty"]) == 1
    assert "There is no column “Early”" in capsys.readouterr().err
    options = ["--column", "Late=penalty", "--status", "OTL=withdrawn", "--skip-row", "2"]
    assert cli.main([*command, *options]) == 0
    assert summarize_cars(json.loads(capsys.readouterr().out)) == {
        "Ant": ([125.1], 10, False),
        "Bee": ([120], 0, True),
    }
