"""The Projector panel: a preview of the players' window, and its controls."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.projector.control import Projector
from rallymarshal_ui.projector.window import SceneView
from rallymarshal_ui.widgets.factories import (
    create_button,
    create_hbox,
    create_menu_button,
    create_vbox,
)
from rallymarshal_ui.widgets.keyboard import format_equivalent_keys


class _Letterbox(QWidget):
    """Shows a SceneView at the projector window's aspect ratio."""

    def __init__(self, projector: Projector) -> None:
        super().__init__()
        self._projector = projector
        self._view = SceneView(projector.scene_controller)
        self._view.setParent(self)
        projector.scene_controller.changed.connect(self.fit_view)

    def fit_view(self) -> None:
        window = self._projector.window
        aspect_size = window.size() if window.isVisible() else QSize(16, 9)
        area = QRect(QPoint(), aspect_size.scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio))
        area.moveCenter(self.rect().center())
        self._view.setGeometry(area)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit_view()


class PreviewPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self._projector = projector = Projector.get_instance(session)
        self.letterbox = _Letterbox(projector)
        self.toggle_buttons = {
            "Show": create_button("Show", projector.toggle_window, "quiet"),
            "Rotate": create_button("Rotate", projector.toggle_rotation, "quiet"),
            "Freeze": create_button("Freeze", projector.toggle_freeze, "quiet"),
            "Blank": create_button("Blank", projector.toggle_blank, "quiet"),
        }
        for toggle_button, key in zip(
            self.toggle_buttons.values(), ("F5", "F7", "F8", "F9"), strict=True
        ):
            toggle_button.setCheckable(True)
            toggle_button.setToolTip(format_equivalent_keys(key))
        show_button, *other_buttons = self.toggle_buttons.values()
        controls = create_hbox(
            show_button,
            create_menu_button("Pin", self._list_pin_items, "quiet"),
            *other_buttons,
            spacing=0,
        )
        self.setLayout(create_vbox((self.letterbox, 1), controls, spacing=2, margin=4))
        projector.state_changed.connect(self.invalidate_view)

    def refresh_view(self) -> None:
        self.letterbox.fit_view()
        controller = self._projector.scene_controller
        states = (
            self._projector.displays.is_on,
            controller.is_rotating,
            controller.is_frozen,
            controller.is_blank,
        )
        for toggle_button, state in zip(self.toggle_buttons.values(), states, strict=True):
            toggle_button.setChecked(state)
        self.toggle_buttons["Show"].setText("Hide" if states[0] else "Show")

    def _list_pin_items(self) -> list[tuple[str, Callable[[], object]] | None]:
        pin_items = [
            (name, partial(self._projector.pin_scene, name))
            for name in self._projector.list_scene_names()
        ]
        return [("Live view", self._projector.resume_live_view), None, *pin_items]

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._projector.set_preview_visible(self, True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._projector.set_preview_visible(self, False)
