"""The dialog that selects the projector's display."""

from PySide6.QtGui import QGuiApplication

from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.projector.control import Projector
from rallymarshal_ui.projector.displays import get_screen_name
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import ValueComboBox, create_checkbox


class DisplayDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        intro = "The projector is full screen on any other display, and a window on this one."
        super().__init__(session.window, "Projector display", ok_text="Show", intro=intro)
        self._session, self._projector = session, Projector.get_instance(session)
        main_screen, options = session.window.screen(), []
        for screen in sorted(QGuiApplication.screens(), key=lambda screen: screen is main_screen):
            size = screen.size() * screen.devicePixelRatio()
            text = f"{get_screen_name(screen) or 'Display'}, {size.width()} × {size.height()}"
            options.append(
                (text + " (this display)" * (screen is main_screen), get_screen_name(screen))
            )
        self.display = self.add_field(
            "Display", ValueComboBox(options, self._projector.displays.saved_display_name)
        )
        is_animated = self._projector.scene_controller.is_animated
        self.animated = self.add_field(
            "", create_checkbox("Animations and stage replays", is_animated)
        )

    def submit_form(self) -> None:
        self._projector.set_animated(self.animated.isChecked())
        self._projector.displays.select_display(self.display.value)

    def done(self, result: int) -> None:
        super().done(result)
        # The window manager would focus the projector window, which rejects focus.
        self._session.window.activateWindow()
