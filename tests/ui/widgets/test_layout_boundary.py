"""A LayoutBoundary fills its area, and still enforces its content's minimum size."""

from PySide6.QtWidgets import QLabel

from rallymarshal_ui.widgets.factories import create_hbox, wrap_layout
from rallymarshal_ui.widgets.layout_boundary import LayoutBoundary


def test_window_follows_minimum_size_of_content(qtbot):
    label = QLabel("Stage 1")
    content = wrap_layout(create_hbox(label))
    window = wrap_layout(create_hbox(LayoutBoundary(content)))
    qtbot.addWidget(window)
    window.resize(300, 100)
    window.show()
    assert content.size().toTuple() == (300, 100)
    label.setMinimumWidth(400)
    qtbot.waitUntil(lambda: content.width() == 400)
    label.setMinimumWidth(200)
    qtbot.waitUntil(lambda: window.minimumWidth() == 200)
