"""The dialog that corrects the date on which an event was played."""

from datetime import date

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QDateEdit

from rallymarshal.campaign import event_index
from rallymarshal.campaign.events import dates
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import EventId
from rallymarshal.storage.rows import Event
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import create_checkbox


class EventDateDialog(FormDialog):
    def __init__(self, session: CampaignSession, event_id: EventId | None = None) -> None:
        """If event_id is None, edit the current event."""
        if (event_id := event_id or session.event_id) is None:
            raise ValidationError("Start an event first.")
        name = event_index.format_event_name(session.db, session.db.get_row(Event, event_id))
        super().__init__(session.window, "Date played", ok_text="Apply", intro=name)
        self._session, self._event_id = session, event_id
        day = event_index.get_event_dates(session.db).get(event_id) or dates.get_today()
        self.date_edit = self.add_field("Date", QDateEdit(QDate(day.year, day.month, day.day)))
        self.date_edit.setDisplayFormat("yyyy-MM-dd")
        self.date_edit.setCalendarPopup(True)
        self.no_date_checkbox = self.add_field("", create_checkbox("No date"))
        self.no_date_checkbox.toggled.connect(self.date_edit.setDisabled)
        self.date_edit.setFocus()

    def submit_form(self) -> None:
        self.date_edit.interpretText()
        value = self.date_edit.date()
        day = date(value.year(), value.month(), value.day())
        self._session.campaign.execute_command(
            dates.set_event_date,
            event_id=self._event_id,
            day=None if self.no_date_checkbox.isChecked() else day,
        )
