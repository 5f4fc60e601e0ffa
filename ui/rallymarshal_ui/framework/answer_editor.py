"""The base class of the fields that edit an answer outside the race page."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget


class AnswerEditor(QWidget):
    edited = Signal()

    def get_value(self) -> object:
        """Return the answer, or None if the field is empty. Raise ValidationError if invalid."""
        raise NotImplementedError
