"""A container that keeps its content's layout requests from reaching the main window."""

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

_LAYOUT_REQUEST = QEvent.Type.LayoutRequest


class LayoutBoundary(QWidget):
    """Gives content its whole area, and requests a layout only if its minimum size needs one.

    Without it, each change of a label's text lays out every dock, and repaints their tab bars.
    """

    def __init__(self, content: QWidget) -> None:
        self._content, self._minimum_size = content, QSize()
        super().__init__()
        content.setParent(self)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        self._minimum_size = self._content.minimumSizeHint()
        return self._minimum_size

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._content.resize(event.size())
        self._update_minimum_size()

    def event(self, event: QEvent) -> bool:
        if event.type() is _LAYOUT_REQUEST:
            self._update_minimum_size()
        return super().event(event)

    def _update_minimum_size(self) -> None:
        """Report a changed minimum if this widget is no larger than the old or the new one."""
        old, new = self._minimum_size, self._content.minimumSizeHint()
        if any(
            get_length(old) != get_length(new)
            and get_length(self.size()) <= max(get_length(old), get_length(new))
            for get_length in (QSize.width, QSize.height)
        ):
            self.updateGeometry()
