"""Second sheets, hidden sheets and error cells in XLSX and ODS files."""

import io
import zipfile

import pytest
import xlsxwriter

from rallymarshal.core.errors import ValidationError
from support.importing import prepare_import, run_import


@pytest.mark.parametrize("second_header", [["Car", "SS2"], ["Car", "Penalty"]])
def test_second_sheet_with_data_blocks_import_until_one_is_chosen(campaign, second_header):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as workbook:
        for name, header in (("One", ["Car", "SS1"]), ("Two", second_header)):
            sheet = workbook.add_worksheet(name)
            sheet.write_row(0, 0, header)
            sheet.write_row(1, 0, ["Ant", "2:05.1"])
    content = buffer.getvalue()
    with pytest.raises(ValidationError, match=r'“One” and “Two” both have data.*--sheet "One"'):
        run_import(campaign, "results", content)
    assert prepare_import(campaign, "results", content, sheet="One").diagnostics.errors == []


@pytest.mark.parametrize(
    ("kind", "header"), [("results", ["Car", "SS1"]), ("roster", ["Team", "Cash"])]
)
def test_error_cell_of_visible_sheet_blocks_import(campaign, kind, header):
    with xlsxwriter.Workbook(buffer := io.BytesIO()) as workbook:
        hidden, visible = workbook.add_worksheet("Old"), workbook.add_worksheet("New")
        for sheet in (hidden, visible):
            sheet.write_row(0, 0, header)
            sheet.write(1, 0, "Ant")
        visible.write_formula(1, 1, "=1/0", None, "#DIV/0!")
        visible.activate()
        hidden.hide()
    with pytest.raises(ValidationError, match="Row 2: “#DIV/0!” is a spreadsheet error"):
        run_import(campaign, kind, buffer.getvalue())


def build_ods(error_attributes):
    """Return a hidden sheet that has a time, and a visible one that has an error in its cell."""

    def format_sheet(name, attributes, text):
        cell = "<table:table-cell {}><text:p>{}</text:p></table:table-cell>".format
        car, stage, ant = (cell('office:value-type="string"', t) for t in ("Car", "SS1", "Ant"))
        return (
            f'<table:table table:name="{name}" table:style-name="{name}">'
            f"<table:table-row>{car}{stage}</table:table-row>"
            f"<table:table-row>{ant}{cell(attributes, text)}</table:table-row></table:table>"
        )

    content = (
        '<office:document-content><office:automatic-styles><style:style style:name="Old" '
        'style:family="table"><style:table-properties table:display="false"/></style:style>'
        "</office:automatic-styles><office:body><office:spreadsheet>"
        + format_sheet("Old", 'office:value-type="string"', "1:00.0")
        + format_sheet("New", f'table:formula="of:=1/0" {error_attributes}', "#DIV/0!")
        + "</office:spreadsheet></office:body></office:document-content>"
    )
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "error_attributes",
    [
        'office:value-type="string" office:string-value="" calcext:value-type="error"',
        'office:value-type="float" office:value="0"',
    ],
    ids=["empty string", "zero"],
)
def test_ods_error_cell_of_visible_sheet_blocks_import(campaign, error_attributes):
    with pytest.raises(ValidationError, match="Row 2: “#DIV/0!” is a spreadsheet error"):
        run_import(campaign, "results", build_ods(error_attributes))
