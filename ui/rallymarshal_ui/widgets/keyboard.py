"""Interprets key events across platforms and keyboard layouts, and formats key names.

Bindings use portable key names, such as `W`, `Shift+Space` and `Ctrl+Enter`. As in Qt, on macOS
`Ctrl` is the Command key and `Meta` is the Control key.
"""

import re
import sys
import unicodedata
from collections.abc import Iterable
from typing import Protocol

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QWindow
from PySide6.QtWidgets import QApplication, QWidget

PLATFORM: str = sys.platform

ALTERNATE_KEYS = {
    "F1": "Ctrl+Shift+H",
    "F2": "Ctrl+Shift+O",
    "F3": "Ctrl+Shift+I",
    "F4": "Ctrl+L",
    "Shift+F4": "Ctrl+Shift+L",
    "F5": "Ctrl+Shift+P",
    "Shift+F5": "Ctrl+Shift+D",
    "F6": "Ctrl+Shift+K",
    "Shift+F6": "Ctrl+Shift+J",
    "F7": "Ctrl+Shift+C",
    "F8": "Ctrl+Shift+F",
    "F9": "Ctrl+Shift+X",
    "Delete": "Ctrl+Backspace",
    "Ctrl+Delete": "Ctrl+Shift+Backspace",
}
"""The second binding, on every platform, of each key that a Mac laptop has behind Fn.

Digits would clash with macOS's screenshot keys, and Ctrl+Alt with AltGr on Windows.
"""
_PRIMARY_KEYS = {alternate: primary for primary, alternate in ALTERNATE_KEYS.items()}

_Modifier = Qt.KeyboardModifier
_MODIFIERS = {
    "Ctrl": _Modifier.ControlModifier,
    "Alt": _Modifier.AltModifier,
    "AltGr": _Modifier.GroupSwitchModifier,
    "Meta": _Modifier.MetaModifier,
}
_LEVEL_3_MODIFIERS = {"win32": ["Ctrl", "Alt"], "darwin": ["Alt"]}
"""How Windows reports AltGr, and macOS Option. X11 reports AltGr as GroupSwitchModifier."""

_KEY_NAMES: dict[int, str] = {
    Qt.Key.Key_Return: "Enter",
    Qt.Key.Key_Enter: "Enter",
    Qt.Key.Key_Space: "Space",
    Qt.Key.Key_Escape: "Esc",
    Qt.Key.Key_Backspace: "Backspace",
    Qt.Key.Key_Delete: "Delete",
    Qt.Key.Key_Up: "Up",
    Qt.Key.Key_Down: "Down",
    Qt.Key.Key_Left: "Left",
    Qt.Key.Key_Right: "Right",
    Qt.Key.Key_PageUp: "PageUp",
    Qt.Key.Key_PageDown: "PageDown",
    Qt.Key.Key_Home: "Home",
    Qt.Key.Key_End: "End",
    Qt.Key.Key_F4: "F4",
}
_NAVIGATION_KEY = re.compile(r"(Ctrl\+)?(Shift\+)?(Up|Down|Left|Right|PageUp|PageDown|Home|End)")

_QWERTY_ROWS = {16: "QWERTYUIOP[]", 30: "ASDFGHJKL;'", 44: "ZXCVBNM,./"}
"""The rows of a US keyboard, by the PC scan code of the first key."""
_QWERTY_BY_SCAN_CODE = {
    code: character
    for first_code, characters in _QWERTY_ROWS.items()
    for code, character in enumerate(characters, first_code)
}
_XKB_SCAN_CODE_OFFSET = 8
_QWERTY_BY_MAC_KEY_CODE = dict(enumerate("ASDFHGZXCV§BQWERYT123465=97-80]OU[IP\rLJ'K;\\,/NM."))

_MAC_MODIFIER_SYMBOLS = {"Meta+": "⌃", "Alt+": "⌥", "Shift+": "⇧", "Ctrl+": "⌘"}
_MAC_KEY_NAMES = {"Enter": "Return", "Delete": "⌦", "Backspace": "⌫"}
_MODIFIER_PREFIX = re.compile(r"(?:Ctrl|Alt|Shift|Meta)\+")
_SHORTCUT = re.compile(rf"(?:{_MODIFIER_PREFIX.pattern})+(?:\w+|\S)")


class KeyBindingProtocol(Protocol):
    @property
    def key(self) -> str: ...


def get_key_name(event: QKeyEvent) -> str:
    """Return the portable name of event, with its modifiers.

    A letter of a non-Latin script is named after the same physical key of a US keyboard.
    """
    if _is_level_3_character(event):
        return event.text()
    modifiers, name = _get_modifier_names(event), _KEY_NAMES.get(event.key())
    shift_is_modifier = name is not None
    if name is None:
        character = _get_key_character(event) if modifiers else event.text().upper()
        name = _find_qwerty_character(event) or character
        shift_is_modifier = bool(modifiers) and name.isalpha()
    if shift_is_modifier and event.modifiers() & _Modifier.ShiftModifier:
        modifiers.append("Shift")
    return "+".join([*modifiers, name])


def get_primary_key_name(event: QKeyEvent) -> str:
    """Return get_key_name(event), or the key that it substitutes for in ALTERNATE_KEYS."""
    name = get_key_name(event)
    return _PRIMARY_KEYS.get(name, name)


def list_equivalent_keys(name: str) -> list[str]:
    """Return name and any alternate key. The one to display is first: on macOS, the alternate."""
    keys = [name, ALTERNATE_KEYS[name]] if name in ALTERNATE_KEYS else [name]
    return keys[::-1] if PLATFORM == "darwin" else keys


def get_typed_text(event: QKeyEvent) -> str:
    """Return the printable text that event enters, or "" for a shortcut or a control key."""
    is_shortcut = _get_modifier_names(event) and not _is_level_3_character(event)
    return event.text() if event.text().isprintable() and not is_shortcut else ""


def get_latin_text(event: QKeyEvent) -> str:
    """Return get_typed_text(event), with a non-Latin letter replaced by its US key."""
    text = get_typed_text(event)
    return text and (_find_qwerty_character(event).lower() or text)


def is_navigation_key(event: QKeyEvent) -> bool:
    """Return whether event moves or extends the selection of a table."""
    return _NAVIGATION_KEY.fullmatch(get_key_name(event)) is not None


def find_binding[T: KeyBindingProtocol](event: QKeyEvent, bindings: Iterable[T]) -> T | None:
    """Return the binding for event. One for the typed letter precedes one for its US key."""
    candidates, name, text = list(bindings), get_primary_key_name(event), get_typed_text(event)
    is_non_latin_letter = text and _find_qwerty_character(event)
    names = [text.upper(), name] if is_non_latin_letter else [name]
    return next((binding for key in names for binding in candidates if binding.key == key), None)


def forward_key_event(source: QWidget, target: QWidget, event: QKeyEvent) -> None:
    """Deliver event to target, without letting it propagate back to source."""
    if source.isAncestorOf(target):
        target.event(event)
    else:
        QApplication.sendEvent(target, event)
    event.accept()


def format_key(name: str) -> str:
    """Return the platform's label for a portable key name: `Ctrl+Shift+Z` is `⇧⌘Z` on macOS."""
    return _format_combination(list_equivalent_keys(name)[0])


def format_equivalent_keys(name: str) -> str:
    """Return the labels of name and any alternate key, such as `F4 or Ctrl+L`."""
    return " or ".join(map(_format_combination, list_equivalent_keys(name)))


def _format_combination(name: str) -> str:
    if PLATFORM != "darwin":
        return name
    key = _MODIFIER_PREFIX.sub("", name)
    symbols = (symbol for prefix, symbol in _MAC_MODIFIER_SYMBOLS.items() if prefix in name)
    return "".join(symbols) + _MAC_KEY_NAMES.get(key, key)


def format_shortcuts(text: str) -> str:
    """Use the platform's label for each key combination in text, which must not be user data."""
    return _SHORTCUT.sub(lambda match: _format_combination(match[0]), text)


class LatinShortcutFilter(QObject):
    """Resends a shortcut on a non-Latin letter, such as Ctrl+Л, as its US key, Ctrl+K.

    Qt does this only if a Latin layout is installed too. The filter is on the focused window,
    because an application-wide one would run Python code for every event of every object.
    """

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusWindowChanged.connect(self._watch_window)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() != QEvent.Type.KeyPress or not isinstance(event, QKeyEvent):
            return False
        character = _find_qwerty_character(event) if _get_modifier_names(event) else ""
        target = QApplication.focusWidget() or QApplication.activeWindow()
        if not character or target is None:
            return False
        key = ord(character)
        latin_event = QKeyEvent(event.type(), key, event.modifiers(), "", event.isAutoRepeat())
        QApplication.sendEvent(target, latin_event)
        return True

    def _watch_window(self, window: QWindow | None) -> None:
        if window is not None:
            window.installEventFilter(self)


def _get_modifier_names(event: QKeyEvent) -> list[str]:
    return [name for name, modifier in _MODIFIERS.items() if event.modifiers() & modifier]


def _get_key_character(event: QKeyEvent) -> str:
    return chr(event.key()) if 0 < event.key() <= sys.maxunicode else ""


def _is_level_3_character(event: QKeyEvent) -> bool:
    """Return whether AltGr or Option selected the text of event, as for `[` on a German layout.

    A key with no third level reports its usual letter or digit, and is then a shortcut.
    """
    text, modifiers = event.text(), _get_modifier_names(event)
    if not text.strip() or not text.isprintable() or (text.isascii() and text.isalpha()):
        return False
    return modifiers == ["AltGr"] or (
        modifiers == _LEVEL_3_MODIFIERS.get(PLATFORM) and not text.isdecimal()
    )


def _find_qwerty_character(event: QKeyEvent) -> str:
    """Return the US character on the physical key if event is a non-Latin letter, else ""."""
    character = _get_key_character(event)
    if not character or _is_level_3_character(event):
        return ""
    is_letter = unicodedata.category(character)[0] in "LM"  # Thai and Indic vowels are marks.
    if not is_letter or unicodedata.name(character, "").startswith("LATIN"):
        return ""
    if PLATFORM == "darwin":
        return _QWERTY_BY_MAC_KEY_CODE.get(event.nativeVirtualKey(), "")
    offset = 0 if PLATFORM == "win32" else _XKB_SCAN_CODE_OFFSET
    return _QWERTY_BY_SCAN_CODE.get(event.nativeScanCode() - offset, "")
