"""The dialog that names a new row of a table of named entries."""

from collections.abc import Callable

from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import create_line_edit


class NewRowDialog(FormDialog):
    def __init__(
        self, session: CampaignSession, source_name: str, add_row: Callable[[str], object]
    ) -> None:
        """add_row(name) stores the row, or raises UserError."""
        intro = f"The new row starts as a copy of {source_name}."
        super().__init__(session.window, "Add row", ok_text="Add", intro=intro)
        self._add_row = add_row
        self.name_edit = self.add_field("Name", create_line_edit())

    def submit_form(self) -> None:
        self._add_row(self.name_edit.text())
