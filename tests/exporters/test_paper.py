import pytest

from rallymarshal import cli
from rallymarshal_ui.dialogs.import_export.printing import render_pdf

LETTER, A4 = b"[0 0 612.000000 792.000000]", b"[0 0 595.000000 842.000000]"


@pytest.mark.parametrize(
    ("locale_name", "options", "media_box"),
    [
        ("en_US.UTF-8", [], LETTER),
        ("de_DE.UTF-8", [], A4),
        ("en_US.UTF-8", ["--paper", "a4"], A4),
        ("en_GB.UTF-8", ["--paper", "Letter"], LETTER),
    ],
)
def test_pdf_paper_follows_option_or_locale(
    qapp, campaign, tmp_path, monkeypatch, locale_name, options, media_box
):
    monkeypatch.setenv("LC_ALL", locale_name)
    path = tmp_path / "yearbook.pdf"
    assert cli.main(["export", str(campaign.file.path), str(path), *options], render_pdf) == 0
    assert media_box in path.read_bytes()
