"""The callbacks of the View menu."""

from rallymarshal_ui.framework.settings import MAX_TEXT_SCALE, MIN_TEXT_SCALE
from rallymarshal_ui.framework.window import CampaignWindow
from rallymarshal_ui.theme import theme


def is_dark_theme() -> bool:
    return theme.name == "dark"


def toggle_dark_theme(window: CampaignWindow) -> None:
    window.set_theme("light" if is_dark_theme() else "dark", theme.scale)


def increase_zoom(window: CampaignWindow) -> None:
    window.set_theme(theme.name, min(round(theme.scale + 0.1, 1), MAX_TEXT_SCALE))


def decrease_zoom(window: CampaignWindow) -> None:
    window.set_theme(theme.name, max(round(theme.scale - 0.1, 1), MIN_TEXT_SCALE))


def reset_zoom(window: CampaignWindow) -> None:
    window.set_theme(theme.name, 1.0)


def reset_layout(window: CampaignWindow) -> None:
    window.reset_layout()
