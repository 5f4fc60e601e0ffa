"""Runs imports through the same entry point as the window and the command line."""

import io

import xlsxwriter

from rallymarshal.core.progress import ignore_progress
from rallymarshal.importers import import_kinds
from rallymarshal.importers.questions import Answers
from rallymarshal.importers.service import get_importers
from rallymarshal.importers.sources import ImportSource

TIMES_CSV = """Stage,Car,Team,Time,Penalty
1,Ant,Red,1:00.0,
1,Bee,Blue,1:10.0,0:10
1,Cat,,1:20.0,
1,Dog,,1:30.0,
2,Ant,Red,DNF,
2,Bee,Blue,2:00.0,
2,Cat,,2:00.1,
"""

ROSTER_CSV = """Team,Cash,Debt,Arrears,Character,Prestige,Kills,Driver,Gunner,Car,Seat,HC,Top speed
Café Noir,"$12,500",75000,5000,Zoë,7,2,+2,10,Ant,driver,3,92.5
,,,,Max,-1,,,25,Ant,gunner,,
=1+1,-300,0,,<script>,,,base,,,,,
"""

HORNET_STAT_BLOCK = (
    "Hornet: compact, hvy. chassis, 4 PR radial tires, driver, spoiler. Armor: F30, L25, R25, "
    "B28, T5, U10. Accel. 5, top speed 92.5, HC 3 (4 above 60); 3,690 lbs., $9,800."
)


def prepare_import(
    campaign, import_type, content, name="Old rally.csv", sheet="", answers=None, **choices
):
    data = content if isinstance(content, bytes) else content.encode()
    import_options = import_kinds.ImportOptions(**choices)
    source = ImportSource(name, data, sheet=sheet, answers=answers or Answers())
    return get_importers()[import_type].prepare_import(
        campaign.db, source, import_options, ignore_progress
    )


def run_import(campaign, import_type, content, **choices):
    return campaign.execute_command(
        prepare_import(campaign, import_type, content, **choices).run_import, ignore_progress
    )


def list_diagnostics(prepared_import):
    return [str(diagnostic) for diagnostic in prepared_import.diagnostics.list_sorted()]


def build_workbook(rows, origin=(0, 0)):
    options = {"strings_to_formulas": False, "default_date_format": "[h]:mm:ss.0"}
    with xlsxwriter.Workbook(buffer := io.BytesIO(), options) as workbook:
        workbook.add_worksheet("Notes").write(0, 0, "Nothing to see")
        sheet = workbook.add_worksheet("Data")
        for index, row in enumerate(rows):
            sheet.write_row(origin[0] + index, origin[1], row)
    return buffer.getvalue()
