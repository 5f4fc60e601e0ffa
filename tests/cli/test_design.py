import io
import json

from rallymarshal.cli import main


def test_generated_line_resolves_from_standard_input(capsys, monkeypatch):
    assert main(["design", "--budget", "$15,000", "--with", "laser", "--seed", "1"]) == 0
    line = capsys.readouterr().out
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(line.encode())))
    assert main(["design", "-", "--format", "json"]) == 0
    (vehicle,) = json.loads(capsys.readouterr().out)["vehicles"]
    assert (vehicle["stat_line"], vehicle["violations"]) == (line.strip(), [])
    assert 13_500 <= vehicle["cost"] <= 15_000


def test_text_names_limits_words_differences_and_unresolved_lines(capsys, tmp_path):
    source = tmp_path / "cars.txt"
    source.write_text("Ant: sub, 4 HD tires, winch, HC 2, $900.\nBee: HC 3, $800.")
    assert main(["design", str(source)]) == 1
    output, errors = capsys.readouterr()
    assert output.splitlines()[1:] == [
        "  Broken limit: It has no power plant.",
        "  No part matches: winch.",
        "  Note: The stated cost is 900, and its parts give 700.",
    ]
    assert errors.startswith("Row 2: “Bee: HC 3, $800.” names no body")
