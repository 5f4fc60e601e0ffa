"""Screen-reader announcements."""

from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent
from PySide6.QtWidgets import QWidget


def announce_text(source: QWidget, text: str, *, is_urgent: bool = False) -> None:
    """Have screen readers speak text, unless it is empty. is_urgent interrupts current speech."""
    if text:
        event = QAccessibleAnnouncementEvent(source, text)
        if is_urgent:
            event.setPoliteness(QAccessible.AnnouncementPoliteness.Assertive)
        QAccessible.updateAccessibility(event)
