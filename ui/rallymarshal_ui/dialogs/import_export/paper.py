"""The paper size of PDFs."""

import os

from PySide6.QtCore import QLocale
from PySide6.QtGui import QPageSize

# The territories that use US Letter, in Unicode CLDR's measurement data.
_LETTER_TERRITORIES = {
    "BZ",
    "CA",
    "CL",
    "CO",
    "CR",
    "GT",
    "MX",
    "NI",
    "PA",
    "PH",
    "PR",
    "SV",
    "US",
    "VE",
}


def get_locale_paper() -> str:
    """Return the key in PAPER_SIZES that the user's locale prefers."""
    name = os.environ.get("LC_ALL") or os.environ.get("LC_PAPER")
    territory = (QLocale(name) if name else QLocale.system()).territory()
    return "letter" if QLocale.territoryToCode(territory) in _LETTER_TERRITORIES else "a4"


def get_page_size(paper: str) -> QPageSize:
    """Return the size of paper, or the locale's if paper is empty."""
    is_letter = (paper or get_locale_paper()) == "letter"
    return QPageSize(QPageSize.PageSizeId.Letter if is_letter else QPageSize.PageSizeId.A4)
