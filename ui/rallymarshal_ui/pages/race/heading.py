"""The heading above, and the notice label below, each game's main table."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLabel, QWidget

from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.widgets.factories import create_hbox, create_label, create_vbox, wrap_layout

_MAX_NOTICE_LENGTH = 240


def create_heading(title: QLabel, summary: QLabel, *side_widgets: QWidget) -> QWidget:
    layout = create_hbox((create_vbox(title, summary, spacing=0), 1), *side_widgets, spacing=16)
    layout.setContentsMargins(8, 4, 6, 4)
    return wrap_layout(layout)


def create_notice_label(tone: str = "warn") -> QLabel:
    notice_label = create_label(role=tone, wrap=True)
    notice_label.setContentsMargins(8, 2, 8, 2)
    return notice_label


def show_notices(notice_label: QLabel, texts: Sequence[str], prefix: str = "▲ ") -> None:
    """Show texts in notice_label, or hide it if there are none. The tooltip is never elided."""
    full_text = "    ".join(prefix + text for text in texts)
    notice_label.setText(
        full_text
        if len(full_text) <= _MAX_NOTICE_LENGTH
        else f"{full_text[:_MAX_NOTICE_LENGTH]}… (hover for more)"
    )
    notice_label.setToolTip(format_tooltip("\n".join(texts)))
    notice_label.setVisible(bool(texts))
