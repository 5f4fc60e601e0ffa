"""Captures the image and text of every view of the referee window, to detect leaked secrets."""

import time

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QTabBar,
    QTextEdit,
    QWidget,
)

from rallymarshal_ui.framework import settings
from rallymarshal_ui.framework.task_dialog import TaskDialog
from rallymarshal_ui.shell.actions import list_actions, list_pages
from rallymarshal_ui.widgets.table_view import BaseTableView

_SKIPPED_ACTION_PREFIXES = (
    "Open",
    "New campaign",
    "Close campaign",
    "Quit",
    "Show referee view",
    "Generate",
    "Backups",
    "Rules and manual",
    "About",
    "Print",
)
"""These close the campaign, end privacy mode, generate teams, show the clock time or show no
campaign data. Print opens the Export dialog, which is already captured."""


def collect_widget_texts(top_widget):
    """Return the text that an image omits: tooltips, combo box items and scrolled content."""
    texts = [top_widget.windowTitle()]
    for widget in top_widget.findChildren(QWidget):
        if not widget.isVisible():
            continue
        texts += [widget.toolTip(), widget.accessibleName(), widget.accessibleDescription()]
        if isinstance(widget, QComboBox):
            texts += map(widget.itemText, range(widget.count()))
        elif isinstance(widget, QTextEdit):
            texts.append(widget.toPlainText())
        elif isinstance(widget, BaseTableView):
            texts += widget.to_tsv().splitlines()
            texts += [
                cell.format_tooltip_text() for row in widget.cell_model.rows for cell in row.cells
            ]
    return list(filter(None, texts))


def _is_dialog_busy(top_widget):
    """Return whether a dialog's preview is waiting on a timer or running on another thread."""
    if not isinstance(top_widget, QDialog):
        return False
    has_active_timer = any(
        timer.isActive() and timer.isSingleShot() for timer in top_widget.findChildren(QTimer)
    )
    return has_active_timer or (isinstance(top_widget, TaskDialog) and top_widget.is_busy)


class SecretScanner:
    def __init__(self, driver):
        self._driver, self._window = driver, driver.window
        self.captures = {}
        """{view name: (image, texts)}."""

    def capture_view(self, view_name, top_widget=None):
        top_widget = top_widget or self._window
        top_widget.activateWindow()  # The current cell is outlined only in the active window.
        while _is_dialog_busy(top_widget):
            QApplication.processEvents()
            time.sleep(0.005)  # Unlike `qWait`, it lets the other thread run.
        for _ in range(4):  # One layout pass may invalidate another layout.
            QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        command_bar = self._window.command_bar
        command_bar_texts = [
            command_bar.prompt,
            command_bar.message,
            *(f"{binding.key} {binding.text}" for binding in command_bar.key_bindings),
        ]
        self.captures[view_name] = (
            top_widget.grab().toImage(),
            collect_widget_texts(top_widget) + command_bar_texts,
        )

    def capture_all_views(self, *, include_all_pages):
        """Return self.captures. Unless include_all_pages, visit only the race page and actions."""
        window = self._window
        self.capture_view("initial view")
        for dock in window.get_docks():
            window.show_dock(dock)
            self.capture_view(f"dock {dock.objectName()}")
        for page in list_pages() if include_all_pages else ():
            window.show_page(page.id)
            self.capture_view(f"page {page.id}")
            tab_bars = window.workspace.currentWidget().findChildren(QTabBar) * (page.id != "race")
            for tab_bar in tab_bars:
                for index in range(tab_bar.count()):
                    tab_bar.setCurrentIndex(index)
                    self.capture_view(f"page {page.id}, {tab_bar.tabText(index)}")
                    self._press_each_key(f"{page.id}, {tab_bar.tabText(index)}")
        window.show_page("race")
        window.menu_bar.menus["Edit"].aboutToShow.emit()
        items = window.menu_bar.findChildren(QAction)
        self.captures["menus"] = None, [f"{item.text()} {item.isEnabled()}" for item in items]
        window.menu_bar.menus["Edit"].aboutToHide.emit()
        self.captures["recent"] = (
            None,
            [progress_text for _, progress_text in settings.list_recent_campaigns()[:1]],
        )
        for action in list_actions():
            if action.menu in ("View", "Projector") or action.text.startswith(
                _SKIPPED_ACTION_PREFIXES
            ):
                continue
            if include_all_pages or action.is_enabled or action.text in ("Undo", "Redo"):
                self._capture_action(action)
        return self.captures

    def _press_each_key(self, view_name):
        command_bar = self._window.command_bar
        for binding in [
            binding
            for binding in command_bar.key_bindings
            if len(binding.key) == 1 and binding.key.isalpha()
        ]:
            binding.callback()
            if dialog := self._driver.dialog:
                self.capture_view(f"{view_name}, {binding.text}", dialog)
                dialog.reject()
            self.captures[f"{view_name}, {binding.text}, command bar"] = None, [command_bar.message]

    def _capture_action(self, action):
        self._window.command_bar.show_message("", "muted")
        self._window.trigger_action(action)
        dialog = self._driver.dialog
        if dialog is None and self._driver.message and action.menu != "Edit":
            self.captures[action.text] = None, [self._driver.message]
        elif not isinstance(dialog, QFileDialog):
            self.capture_view(action.text, dialog)
        for dialog in self._window.findChildren(QDialog):
            dialog.reject()
        self._window.show_page("race")
