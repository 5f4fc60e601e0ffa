"""Finds figures and button captions that are elided or cut off."""

import re
from unittest import mock

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QAbstractButton, QLabel, QLineEdit

from rallymarshal_ui.theme import painting
from rallymarshal_ui.widgets.button_panel import ButtonPanel
from rallymarshal_ui.widgets.column_widths import is_figure

_NAME_PATTERN = re.compile("[<&א-ت]|WWW|…|.{70}")
"""Matches text that has an edge-case name in it, which may be elided."""
_LINE_EDIT_PADDING = 12


def list_elided_texts(paint):
    """Call paint, and return each text that `draw_text` elided."""
    elided_texts, prepare_text = [], painting._prepare_static_text

    def record_text(text, font, available_width):
        if QFontMetrics(font).horizontalAdvance(text) > available_width:
            elided_texts.append(text)
        return prepare_text(text, font, available_width)

    with mock.patch.object(painting, "_prepare_static_text", record_text):
        paint()
    return elided_texts


def find_painted_defects(top_widget):
    for text in filter(is_figure, list_elided_texts(top_widget.grab)):
        yield f"clips the figure {text}"


def find_clipping_defects(widget):
    if isinstance(widget, QAbstractButton):
        texts = list_elided_texts(widget.grab)
        if widget.text()[1:] and widget.sizeHint().width() > widget.width() + 2:
            texts.append(widget.text())
        elif 0 < widget.visibleRegion().boundingRect().width() < widget.width() - 2:
            yield "extends beyond its parent"
        yield from (f"clips the caption {t}" for t in texts if not _NAME_PATTERN.search(t))
    elif isinstance(widget, ButtonPanel):
        texts = list_elided_texts(widget.update_content)
        yield from (f"clips the text {t}" for t in texts if not _NAME_PATTERN.search(t))
    elif isinstance(widget, QLabel | QLineEdit) and is_figure(text := widget.text()):
        padding = _LINE_EDIT_PADDING if isinstance(widget, QLineEdit) else 0
        if widget.fontMetrics().horizontalAdvance(text) + padding > widget.contentsRect().width():
            yield f"clips the figure {text}"
