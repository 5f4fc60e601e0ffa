"""Defers secondary work at launch until the main window has been painted once."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget


class FirstPaintQueue(QObject):
    """From its creation until window is painted, it holds the slots of `call_after_first_paint`."""

    painted = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Paint:
            watched.removeEventFilter(self)
            QTimer.singleShot(0, self, self._call_slots)
        return False

    def _call_slots(self) -> None:
        self.setParent(None)
        self.painted.emit()
        self.deleteLater()


def call_after_first_paint(window: QWidget, slot: Callable[[], object]) -> None:
    """Call slot at once, unless window has a FirstPaintQueue.

    slot must be a method of a QObject, so that deleting that object cancels the call.
    """
    if queue := window.findChild(
        FirstPaintQueue, options=Qt.FindChildOption.FindDirectChildrenOnly
    ):
        queue.painted.connect(slot, Qt.ConnectionType.UniqueConnection)
    else:
        slot()
