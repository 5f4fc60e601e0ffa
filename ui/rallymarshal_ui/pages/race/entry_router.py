"""Connects the command bar's text entry to a race window.

Typing leaves the focus on the table, because a focus change repaints the whole table and the
table handles Up, Down and Tab. So the events that edit text are forwarded to the entry. If a
click has given the entry the focus, the events that do not edit text are forwarded back.
"""

from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QGuiApplication, QInputMethodQueryEvent, QKeyEvent
from PySide6.QtWidgets import QAbstractItemView, QApplication, QWidget

from rallymarshal_ui.framework.input_controller import InputController

_Type, _Query = QEvent.Type, Qt.InputMethodQuery
_KEY_EVENT_TYPES = frozenset({_Type.KeyPress, _Type.ShortcutOverride})
_INPUT_METHOD_EVENT_TYPES = frozenset({_Type.InputMethod, _Type.InputMethodQuery})
_ROUTED_EVENT_TYPES = _KEY_EVENT_TYPES | _INPUT_METHOD_EVENT_TYPES | {_Type.MouseButtonPress}
_MODIFIER_KEYS = (
    Qt.Key.Key_Shift,
    Qt.Key.Key_Control,
    Qt.Key.Key_Alt,
    Qt.Key.Key_AltGr,
    Qt.Key.Key_Meta,
)


class EntryRouter(QObject):
    def __init__(self, race_window: QWidget, controller: InputController) -> None:
        super().__init__(race_window)
        self._race_window, self._controller = race_window, controller
        self._entry = controller.session.command_bar.entry
        self._is_input_method_enabled = False
        self._entry.textEdited.connect(self._on_text_edited)
        self._entry.installEventFilter(self)
        race_window.installEventFilter(self)

    def watch_tables(self, container: QWidget) -> None:
        """Filter the views in container, which would otherwise consume Left, Right and Home."""
        for view in container.findChildren(QAbstractItemView):
            view.installEventFilter(self)

    def sync_focus(self) -> None:
        """Take the focus back from an empty entry, and enable the input method for free text.

        Other questions leave it disabled, since it would intercept Space and letter commands.
        """
        if self._entry.hasFocus() and not self._controller.input_text:
            self._race_window.setFocus()
        is_enabled = self._controller.is_free_text_question
        if is_enabled or self._is_input_method_enabled:
            self._is_input_method_enabled = is_enabled
            QGuiApplication.inputMethod().update(_Query.ImQueryAll)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        event_type = event.type()
        if event_type not in _ROUTED_EVENT_TYPES or not self._race_window.isVisible():
            return False
        if isinstance(event, QKeyEvent):
            return self._route_key(watched, event)
        if watched is self._entry:
            if event_type is _Type.MouseButtonPress:
                self._controller.resume_editing()
            return False
        if event_type is _Type.InputMethod and self._controller.accepts_text():
            return QApplication.sendEvent(self._entry, event)
        if isinstance(event, QInputMethodQueryEvent) and self._is_input_method_enabled:
            assert isinstance(watched, QWidget)
            self._answer_query(watched, event)
            return True
        return False

    def _route_key(self, watched: QObject, event: QKeyEvent) -> bool:
        is_edit_key = self._controller.is_edit_key(event)
        if not is_edit_key and watched is not self._entry:
            return False
        if event.type() is _Type.ShortcutOverride:
            event.setAccepted(is_edit_key)  # Ctrl+Z stays the campaign's Undo.
        # A modifier alone may precede an edit key, and losing the focus clears the selection.
        elif event.key() not in _MODIFIER_KEYS and not self._controller.handle_key(event):
            self._race_window.setFocus()
            QApplication.sendEvent(self._race_window.focusWidget() or self._race_window, event)
        return True

    def _answer_query(self, watched: QWidget, event: QInputMethodQueryEvent) -> None:
        """Answer as the entry, with the candidate window's position in watched's coordinates."""
        QApplication.sendEvent(self._entry, event)
        offset = watched.mapFromGlobal(self._entry.mapToGlobal(QPoint()))
        event.setValue(_Query.ImCursorRectangle, self._entry.cursorRect().translated(offset))

    def _on_text_edited(self, text: str) -> None:
        if self._race_window.isVisible():
            self._controller.set_input_text(text)
