"""The palette, fonts and style sheet."""

import tomllib
from functools import cache
from string import Template

from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from rallymarshal_resources import ROOT

PALETTES: dict[str, dict[str, str]] = tomllib.loads(
    (ROOT / "themes" / "colours.toml").read_text(encoding="utf-8")
)

_ROLES = {
    "ground": ("Window",),
    "panel": ("Base",),
    "stripe": ("AlternateBase",),
    "raised": ("Button", "ToolTipBase"),
    "text": ("WindowText", "Text", "ButtonText", "ToolTipText", "HighlightedText"),
    "faint": ("PlaceholderText",),
    "chosen": ("Highlight",),
    "accent": ("Link", "Accent"),
}
_STYLE_SHEET_SIZES = {"small": 11, "step": 12, "prompt": 14, "title": 18, "hero": 34}

name = ""
scale = 1.0


def scale_pixels(size: float) -> int:
    """Return size multiplied by the text scale, in whole pixels."""
    return round(size * scale)


def get_colour(tone: str) -> QColor:
    """Return the colour for tone, which is a palette name or `#rrggbb`."""
    return _parse_colour(PALETTES[name].get(tone, tone))


@cache
def _parse_colour(code: str) -> QColor:
    return QColor(code)


def get_contrast_colour(fill: QColor) -> QColor:
    """Return near-black or white, whichever is more legible on fill."""
    brightness = 0.299 * fill.redF() + 0.587 * fill.greenF() + 0.114 * fill.blueF()
    return _parse_colour("#10131a" if brightness > 0.5 else "#ffffff")


def get_font(size: float = 13, *, bold: bool = False) -> QFont:
    return get_pixel_font(scale_pixels(size), bold)


@cache
def get_pixel_font(pixels: int, bold: bool = False) -> QFont:
    font = QFont(_load_font_family())
    font.setPixelSize(max(pixels, 1))
    font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    font.setFeature(QFont.Tag("tnum"), 1)
    # Inter would otherwise draw a typed `->` as an arrow, and `2x3` with a times sign.
    font.setFeature(QFont.Tag("calt"), 0)
    return font


@cache
def _load_font_family() -> str:
    for file in sorted((ROOT / "fonts").glob("*.otf")):
        QFontDatabase.addApplicationFont(str(file))
    return "Inter"


def apply_theme(palette_name: str, text_scale: float = 1.0) -> None:
    """Restyle the application. An unknown palette_name selects the dark palette."""
    global name, scale
    palette_name = palette_name if palette_name in PALETTES else "dark"
    if (name, scale) == (palette_name, text_scale):
        return
    name, scale = palette_name, text_scale
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    palette = QPalette(get_colour("raised"), get_colour("ground"))
    for tone, roles in _ROLES.items():
        for role in roles:
            palette.setColor(QPalette.ColorRole[role], get_colour(tone))
    for text_role in ("WindowText", "Text", "ButtonText"):
        palette.setColor(
            QPalette.ColorGroup.Disabled, QPalette.ColorRole[text_role], get_colour("faint")
        )
    application.setStyleSheet("")  # Replacing one style sheet by another takes four times as long.
    application.setStyle("Fusion")
    application.setPalette(palette)
    application.setFont(get_font())
    style_sheet = Template((ROOT / "themes" / "style.qss").read_text(encoding="utf-8"))
    sizes = {size_name: scale_pixels(size) for size_name, size in _STYLE_SHEET_SIZES.items()}
    icons = (ROOT / "icons").as_posix()
    application.setStyleSheet(style_sheet.substitute(PALETTES[name], icons=icons, **sizes))
