"""Clicks table headers, and reads columns through the view's own model."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest


def get_column_index(view, title):
    return [column.title for column in view.cell_model.columns].index(title)


def click_header(view, title):
    header, index = view.horizontalHeader(), get_column_index(view, title)
    x = header.sectionViewportPosition(index) + header.sectionSize(index) // 2
    QTest.mouseClick(header.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(x, 5))


def get_column_texts(view, title):
    model, index = view.model(), get_column_index(view, title)
    return [model.index(row, index).data() for row in range(model.rowCount())]
