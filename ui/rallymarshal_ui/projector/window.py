"""The players' window."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QCloseEvent, QPaintEvent

from rallymarshal_ui.projector.scene_controller import SceneController
from rallymarshal_ui.widgets.display_list import DisplayList, DisplayListView


class SceneView(DisplayListView):
    """Paints the current frame of a SceneController."""

    def __init__(self, scene_controller: SceneController) -> None:
        super().__init__()
        self._scene_controller = scene_controller
        self.setAccessibleName("Projector view")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        scene_controller.changed.connect(self.update_display_list)

    def build_display_list(self) -> DisplayList:
        return self._scene_controller.build_display_list(self.size())

    def paintEvent(self, event: QPaintEvent) -> None:
        with self._scene_controller.measure_render_time():
            super().paintEvent(event)


class ProjectorWindow(SceneView):
    """Has no parent and no children, so no dialog or tooltip can open on it."""

    closed = Signal()
    activated = Signal()
    """Emitted when a window manager activates it despite WindowDoesNotAcceptFocus."""

    def __init__(self, scene_controller: SceneController) -> None:
        super().__init__(scene_controller)
        self.setWindowFlags(Qt.WindowType.Window | Qt.WindowType.WindowDoesNotAcceptFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)
        self.setWindowTitle("Projector – Rally Marshal")
        self.setMinimumSize(320, 180)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.activated.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.closed.emit()
