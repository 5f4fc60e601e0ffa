"""A scroll area that centers a column of content whose width follows the zoom."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QScrollArea, QWidget

from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import STRETCH, create_hbox, create_vbox, wrap_layout


class CenteredColumn(QScrollArea):
    def __init__(self, content: QWidget, max_width: int) -> None:
        """max_width is in pixels at the default zoom."""
        self._content, self._max_width = content, max_width
        super().__init__(widgetResizable=True)
        row = create_hbox(STRETCH, (content, 8), STRETCH)
        container = wrap_layout(create_vbox(STRETCH, row, STRETCH))
        container.setObjectName("scrolled")
        self.setWidget(container)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._update_max_width()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.StyleChange):
            self._update_max_width()

    def _update_max_width(self) -> None:
        self._content.setMaximumWidth(theme.scale_pixels(self._max_width))
