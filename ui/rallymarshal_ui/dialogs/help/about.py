"""The About dialog."""

import tomllib

from PySide6.QtWidgets import QWidget

from rallymarshal import __version__
from rallymarshal_resources import ROOT
from rallymarshal_ui.framework.registry import UI_PLUGINS
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import create_label


class AboutDialog(FormDialog):
    def __init__(self, window: QWidget) -> None:
        intro = (
            "A referee's assistant for tabletop racing games. It is unofficial: the games belong "
            "to their authors and publishers, who have no part in it. It never uses the network."
        )
        super().__init__(
            window, f"Rally Marshal {__version__}", ok_text="Close", intro=intro, width=620
        )
        self.cancel_button.hide()
        credits_text = (ROOT / "credits.toml").read_text(encoding="utf-8")
        game_credits = {plugin.title: plugin.credit for plugin in UI_PLUGINS.values()}
        for subject, credit in (game_credits | tomllib.loads(credits_text)).items():
            self.add_field(subject, create_label(credit))
