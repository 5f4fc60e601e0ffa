"""Visits every view, and records where a name is not plain text or breaks the layout."""

import os
import re
from pathlib import Path

from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLabel,
    QMenu,
    QScrollArea,
    QTabBar,
    QTabWidget,
    QWidget,
)

from rallymarshal_ui.widgets.table_view import BaseTableView
from support.clipping import find_clipping_defects, find_painted_defects
from support.edge_case_names import MARKUP

SCREEN_SIZE = (1366, 768)
_UNTERMINATED_RTL_PATTERN = re.compile("[א-ת](?![א-ת\u200e]|[ ,.]+[א-ת])")
_PLAIN_TEXT = Qt.TextFormat.PlainText


class UiCrawler:
    """If SWEEP_PICTURES is set, a screenshot of every view is saved in that directory."""

    def __init__(self, window, model_tester):
        self.window, self._model_tester = window, model_tester
        self.defects = {}
        """{defect: title of the first view that has it}."""
        self.view_titles = []
        self._tested_models = set()

    def inspect_with_tabs(self, title, top_widget=None):
        """Inspect top_widget (default: the window) with each of its tabs current in turn."""
        top_widget = top_widget or self.window
        self._inspect_view(title, top_widget)
        for tabs in top_widget.findChildren(QTabWidget):
            if tabs.isVisible():
                initial_index = tabs.currentIndex()
                for index in (index for index in range(tabs.count()) if index != initial_index):
                    tabs.setCurrentIndex(index)
                    self._inspect_view(f"{title}, tab {index + 1}", top_widget)
                tabs.setCurrentIndex(initial_index)

    def inspect_action(self, title, trigger_action):
        """Call trigger_action, inspect and close what it opens, and undo its commands."""
        campaign = self.window.session.campaign
        changes = []
        campaign.listeners.append(changes.append)
        trigger_action()
        _process_pending_events()
        campaign.listeners.pop()
        for menu in self.window.findChildren(QMenu):
            if menu.isVisible():
                self._inspect_view(title, menu)
                menu.close()
        open_dialogs = [
            dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()
        ]
        for dialog in reversed(open_dialogs):
            if not isinstance(dialog, QFileDialog):
                self.inspect_with_tabs(title, dialog)
            dialog.reject()
        if not open_dialogs:
            self._inspect_view(title, self.window)
            QTest.keyClick(self.window.focusWidget() or self.window, Qt.Key.Key_Escape)
        for _ in changes:
            campaign.undo_step()
        _process_pending_events()

    def _inspect_view(self, title, top_widget):
        _process_pending_events()
        self.view_titles.append(title)
        if directory := os.environ.get("SWEEP_PICTURES"):
            name = re.sub(r"\W+", "-", title)[:60]
            top_widget.grab().save(str(Path(directory) / f"{len(self.view_titles):03}-{name}.png"))
        defects = [
            f"{type(top_widget).__name__} {defect}"
            for defect in (*_find_size_defects(top_widget), *find_painted_defects(top_widget))
        ]
        for widget in top_widget.findChildren(QWidget):
            if widget.isVisible() and widget.window() is top_widget:
                defects += [
                    f"{_format_widget_path(widget)} {defect}"
                    for defect in (*_find_widget_defects(widget), *find_clipping_defects(widget))
                ]
                if (
                    isinstance(widget, QAbstractItemView)
                    and widget.model() not in self._tested_models
                ):
                    self._tested_models.add(widget.model())
                    self._model_tester.check(widget.model())
        for defect in defects:
            self.defects.setdefault(defect, title)


def _process_pending_events():
    for _ in range(2):
        QApplication.processEvents()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def _find_size_defects(top_widget):
    size = top_widget.size().expandedTo(top_widget.minimumSizeHint())
    if size.width() > SCREEN_SIZE[0] or size.height() > SCREEN_SIZE[1]:
        yield f"grows to {size.width()}×{size.height()}"


def _find_widget_defects(widget):
    captions, tooltips = [], [widget.toolTip()]
    if isinstance(widget, QLabel) and widget.text():
        if widget.textFormat() != _PLAIN_TEXT and MARKUP in widget.text():
            yield "guesses whether it holds markup"
        if widget.wordWrap() and _UNTERMINATED_RTL_PATTERN.search(widget.text()):
            yield "lets a name reorder its words"
        if widget.wordWrap() and widget.heightForWidth(widget.width()) > widget.height() + 4:
            yield "has lines cut off"
    elif isinstance(widget, QAbstractButton):
        captions = [widget.text()]
        if widget.text()[1:] and widget.sizeHint().width() > widget.width() + 8:
            yield "is cut off"
        if menu := getattr(widget, "menu", lambda: None)():
            menu.aboutToShow.emit()
            captions += [action.text() for action in menu.actions()]
            yield from _find_size_defects(menu)
    elif isinstance(widget, QTabBar):
        captions = [widget.tabText(index) for index in range(widget.count())]
        tooltips += [widget.tabToolTip(index) for index in range(widget.count())]
    elif isinstance(widget, QComboBox):
        if any(
            _UNTERMINATED_RTL_PATTERN.search(widget.itemText(index))
            for index in range(widget.count())
        ):
            yield "lets a name reorder its words"
    elif isinstance(widget, BaseTableView):
        model = widget.model()
        cells = (
            model.index(r, c)
            for r in range(min(model.rowCount(), 8))
            for c in range(model.columnCount())
        )
        tooltips += [model.data(index, Qt.ItemDataRole.ToolTipRole) for index in cells]
    elif isinstance(widget, QScrollArea) and widget.horizontalScrollBar().maximum():
        yield "scrolls sideways"
    if any("R&D" in caption for caption in captions):
        yield "takes & for a mnemonic"
    if any("<b>" in tooltip for tooltip in tooltips):
        yield "has a tooltip that isn't escaped"
    if any(_UNTERMINATED_RTL_PATTERN.search(text) for text in (*captions, *tooltips)):
        yield "lets a name reorder its words"
    if any("W" * 60 in tooltip for tooltip in tooltips):
        yield "has a tooltip that can't wrap"
    if _requires_accessible_name(widget) and not (widget.accessibleName() or any(captions)):
        yield "has no accessible name"


def _requires_accessible_name(widget):
    is_subcontrol = isinstance(widget.parent(), QComboBox | QAbstractSpinBox)
    return (
        widget.focusPolicy() & Qt.FocusPolicy.TabFocus
        and not widget.focusProxy()
        and not is_subcontrol
    )


def _format_widget_path(widget):
    """Return the class names of widget's nearest application-defined ancestor and of widget."""
    ancestor = widget.parentWidget()
    while ancestor and not type(ancestor).__module__.startswith("rallymarshal"):
        ancestor = ancestor.parentWidget()
    return f"{type(ancestor).__name__} › {type(widget).__name__}"
