"""Every input is either parsed or rejected with a ValidationError."""

import contextlib
import io
import json
import subprocess
import sys
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rallymarshal import cli
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.progress import ignore_progress
from rallymarshal.importers.service import detect_import_type, get_importers
from rallymarshal.importers.sources import MAX_BYTES, ImportSource
from support.files import build_subprocess_environment
from support.importing import (
    HORNET_STAT_BLOCK,
    ROSTER_CSV,
    TIMES_CSV,
    build_workbook,
    list_diagnostics,
    prepare_import,
)

VALID_INPUTS = {
    "results": TIMES_CSV,
    "roster": ROSTER_CSV,
    "vehicle": HORNET_STAT_BLOCK,
    "table": "d6 Road\n1-3 Oil\n4-6 Ice",
    "rules": '{"format": "rally-marshal-rules", "version": 1, "rules": '
    '[{"game": "death-rally", "path": "loan.amount", "value": 5}]}',
}
_FRAGMENTS = st.one_of(
    st.text(max_size=6),
    st.sampled_from([*',;|\t\n"-:./0', "DNF", "99999", "1e99", "###", "d0", "HC", "00", "nan"]),
)


def create_ods(rows):
    namespaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {namespaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="One">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return buffer.getvalue()


def create_ods_cell(text):
    return (
        f'<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>'
    )


@pytest.mark.parametrize("kind", VALID_INPUTS)
@given(edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), _FRAGMENTS), max_size=4))
def test_mutated_input_parses_or_raises_validation_error(campaign, kind, edits):
    text = VALID_INPUTS[kind]
    for fraction, deleted_length, fragment in edits:
        index = int(fraction * len(text))
        text = text[:index] + fragment + text[index + deleted_length :]
    assert detect_import_type(ImportSource.from_text(text), ignore_progress) in get_importers()
    with contextlib.suppress(ValidationError):
        prepared = prepare_import(campaign, kind, text)
        json.dumps(prepared.to_json(), allow_nan=False)
        campaign.preview_command(prepared.run_import, ignore_progress)


@given(
    data=st.one_of(st.binary(), st.text().map(str.encode)), prefix=st.sampled_from([b"", b"PK\3\4"])
)
def test_arbitrary_bytes_parse_or_raise_validation_error(campaign, data, prefix):
    for kind in VALID_INPUTS:
        with contextlib.suppress(ValidationError):
            assert prepare_import(campaign, kind, prefix + data).preview.summary


@pytest.mark.parametrize("kind", VALID_INPUTS)
def test_import_type_of_valid_input_is_detected(kind):
    assert detect_import_type(ImportSource.from_text(VALID_INPUTS[kind]), ignore_progress) == kind


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Team,Car,Driver,Co-driver\nRed,Ant,Ada,Bo", "roster"),
        ("Team,Car,Driver,Gunner\nRed,Ant,Ada,TBA", "roster"),
        ("Team,Car,Driver,SS1\nRed,Ant,Ada,2:05.1", "results"),
        ("Team,Car,Driver,Oak,Elm,Total\nRed,Ant,Ada,2:05.1,1:00.0,3:05.1", "results"),
    ],
)
def test_entry_list_and_results_with_drivers_are_told_apart(text, expected):
    assert detect_import_type(ImportSource.from_text(text), ignore_progress) == expected


def test_game_importers_precede_shared_importers():
    assert list(get_importers()) == ["results", "roster", "vehicle", "table", "rules"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["Team,Cash\nZoë,5\n€5 Club,6\n", "Señor Ñ\nÇa va ½\n"])
def test_non_ascii_names_decode_in_common_encodings(text, encoding):
    assert ImportSource("few.csv", text.encode(encoding)).decode_text() == text


def test_ods_parses_time_cells_and_ignores_empty_padding(campaign):
    time = '<table:table-cell office:value-type="time" office:time-value="PT00H01M35.2S"/>'
    rows = (
        f"<table:table-row>{create_ods_cell('Car')}{create_ods_cell('SS1')}</table:table-row>"
        f"<table:table-row>{create_ods_cell('Ant')}{time}</table:table-row>"
        '<table:table-row table:number-rows-repeated="1048574">'
        '<table:table-cell table:number-columns-repeated="1024"/></table:table-row>'
    )
    assert prepare_import(campaign, "results", create_ods(rows)).to_json()["cars"][0]["times"] == [
        95.2
    ]


@pytest.mark.parametrize(
    "create_content",
    [
        lambda: b"x" * (MAX_BYTES + 1),
        lambda: create_ods(" " * 60_000_001),
        lambda: build_workbook([["far away"]], origin=(1_000_000, 16_000)),
        lambda: create_ods(
            '<table:table-row table:number-rows-repeated="999999">'
            f"{create_ods_cell(1)}</table:table-row>"
        ),
    ],
    ids=["bytes", "unpacked", "far cell", "repeated row"],
)
def test_oversized_input_is_rejected(campaign, create_content):
    with pytest.raises(ValidationError, match="over"):
        prepare_import(campaign, "results", create_content())


def test_import_command_writes_campaign_only_on_success(tmp_path, capsys):
    (source := tmp_path / "cars.txt").write_text(HORNET_STAT_BLOCK)
    command = ["import", str(path := tmp_path / "new.rally")]
    assert cli.main([*command, "results", str(source)]) == 1
    assert "no header row for stage times" in capsys.readouterr().err
    assert cli.main([*command, "vehicle", str(source), "--dry-run", "--format", "json"]) == 0
    (vehicle,) = json.loads(capsys.readouterr().out)["vehicles"]
    assert (vehicle["name"], vehicle["wheels"], vehicle["armor"]["back"]) == ("Hornet", 4, 28)
    assert list(tmp_path.iterdir()) == [source]
    assert cli.main([*command, "vehicle", str(source)]) == 0
    before = path.read_bytes()
    assert cli.main([*command, "vehicle", str(source), "--dry-run"]) == 0
    assert path.read_bytes() == before


def create_repeated_ods(cell_xml):
    repeated_cell = cell_xml.replace("-cell ", '-cell table:number-columns-repeated="100" ', 1)
    return create_ods(
        f'<table:table-row table:number-rows-repeated="10000">{repeated_cell}</table:table-row>'
    )


def create_shared_string_xlsx(sheet_member="worksheets/sheet2.xml"):
    """Return a workbook whose 200,000 cells all refer to one string of 30,000 characters."""
    rows = ("<row>" + '<c t="s"><v>1</v></c>' * 100 + "</row>") * 2000
    replacements = {
        "worksheets/sheet2.xml": sheet_member,
        "<sheetData>": f"<sheetData>{rows}",
    }
    with (
        zipfile.ZipFile(io.BytesIO(build_workbook([["x" * 30_000]]))) as original,
        zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name in original.namelist():
            text = original.read(name).decode()
            for old, new in replacements.items() if "sheet1" not in name else ():
                text = text.replace(old, new)
            archive.writestr(name.replace("worksheets/sheet2.xml", sheet_member), text)
    return output.getvalue()


EXPANDING_WORKBOOKS = {
    "ods text": lambda: create_repeated_ods(create_ods_cell("x" * 30_000)),
    "ods spaces": lambda: create_repeated_ods(create_ods_cell('x<text:s text:c="30000"/>')),
    "ods attribute": lambda: create_repeated_ods(
        f'<table:table-cell office:string-value="{"x" * 30_000}"/>'
    ),
    "xlsx shared string": create_shared_string_xlsx,
    "xlsx renamed sheet": lambda: create_shared_string_xlsx("data.bin"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="requires ulimit -v")
@pytest.mark.parametrize("create_workbook", EXPANDING_WORKBOOKS.values(), ids=EXPANDING_WORKBOOKS)
def test_expanded_text_is_rejected_under_memory_limit(tmp_path, create_workbook):
    (tmp_path / "source").write_bytes(create_workbook())
    script = 'ulimit -v 2500000; exec "$0" -m rallymarshal_ui import new.rally results source'
    process = subprocess.run(
        ["sh", "-c", script, sys.executable],
        capture_output=True,
        text=True,
        cwd=tmp_path,
        env=build_subprocess_environment(),
    )
    assert (process.returncode, process.stderr) == (
        1,
        "The workbook's cells expand to over the limit of 60,000,000 characters.\n",
    )


def test_one_long_string_among_many_short_ones_is_accepted(campaign):
    rows = [["Team", "Cash", "Lore"], ["Red", 5, "x" * 30_000], *[["Red", 5, "y"]] * 2500]
    assert "Row 1: Not imported: “Lore”." in list_diagnostics(
        prepare_import(campaign, "roster", build_workbook(rows))
    )


@pytest.mark.parametrize("depth", [900, 200_000])
@pytest.mark.parametrize(("opener", "closer"), [("[", "]"), ('{"a":', "}")])
@pytest.mark.parametrize("kind", VALID_INPUTS)
def test_deeply_nested_json_is_rejected(campaign, kind, opener, closer, depth):
    text = VALID_INPUTS["rules"].replace("5", f"{opener * depth}5{closer * depth}")
    assert detect_import_type(ImportSource.from_text(text), ignore_progress) in get_importers()
    with pytest.raises(ValidationError):
        prepare_import(campaign, kind, text).diagnostics.raise_for_errors()
