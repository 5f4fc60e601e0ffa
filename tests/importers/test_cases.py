"""Imports each file in fixtures/import_cases, whose cases.json has model-labelled outcomes."""

import json
import re
import shutil
from pathlib import Path

import pytest

from rallymarshal import cli

CASES_DIRECTORY = Path(__file__).parents[1] / "fixtures" / "import_cases"
CASES = json.loads((CASES_DIRECTORY / "cases.json").read_text("utf-8"))


def matches_shape(expected, actual):
    """An object needs only the expected keys, and a string after `~` is a pattern."""
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(
            matches_shape(value, actual.get(key)) for key, value in expected.items()
        )
    if isinstance(expected, list):
        return len(expected) == len(actual or ()) and all(
            map(matches_shape, expected, actual or (), strict=True)
        )
    if isinstance(expected, str) and expected.startswith("~"):
        return bool(re.search(expected[1:], actual or "", re.I))
    return expected == actual


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_case_is_read_correctly_or_refused_with_its_cause(case, tmp_path, capsys):
    def run_command(command, *arguments):
        path = tmp_path / "league.rally"
        cli.main([command, str(path), *map(str, arguments), "--format", "json"])
        output = capsys.readouterr()
        return json.loads(output.out or "{}"), output.err

    for step in case.get("before", []):
        run_command("import", step["kind"], CASES_DIRECTORY / step["file"])
    source = (tmp_path / "input").with_suffix(Path(case["file"]).suffix)
    shutil.copyfile(CASES_DIRECTORY / case["file"], source)
    options = () if "before" in case else ("--dry-run",)
    content, error = run_command("import", case["kind"], source, *options)
    actual = {
        "read": content,
        "refuse": "" if content else error,
        "note": " ".join(note["text"] for note in content.get("notes", [])),
        "standings": run_command("standings")[0] if "before" in case else None,
    }
    outcomes = case["expected"] if isinstance(case["expected"], list) else [case["expected"]]
    shapes = [{k: f"~{v}" if isinstance(v, str) else v for k, v in o.items()} for o in outcomes]
    assert any(matches_shape(shape, actual) for shape in shapes), actual
