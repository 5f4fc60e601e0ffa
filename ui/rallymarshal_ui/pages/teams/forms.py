"""Base classes and helpers for the dialogs of the teams page."""

from collections.abc import Callable
from typing import Concatenate

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from rallymarshal.campaign.roster import teams
from rallymarshal.campaign.stages.state import get_latest_stage_state
from rallymarshal.core.errors import OverrideRequiredError, UserError, ValidationError
from rallymarshal.core.explanations import Explanation
from rallymarshal.core.ids import TeamId
from rallymarshal.core.money import format_money, parse_money
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Team
from rallymarshal_ui.framework.drafts import bind_override_draft
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.explanations import format_explanation
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.widgets.dialog import FormDialog, parse_optional

_MAX_TITLE_LENGTH = 56


def is_team_data_hidden(session: CampaignSession, team_id: TeamId | None) -> bool:
    """Return whether privacy mode hides the cash, debt, clones, designs and damage of team_id.

    A team_id of None stands for data that no team can publish.
    """
    if not (
        session.is_privacy_mode and team_id and session.db.get_row(Team, team_id).is_ledger_public
    ):
        return session.is_privacy_mode
    # During a stage, even a public ledger would reveal mine damage and encounter payments.
    event = teams.find_team_event(session.db, team_id)
    stage_state = get_latest_stage_state(session.db, event.id) if event else None
    return stage_state is not None and not stage_state.closed


def format_optional_number(number: float | None) -> str:
    return "" if number is None else str(number).removesuffix(".0")


class PriceEdit(QLineEdit):
    """A price field. Its placeholder shows the default price, which applies if it is empty."""

    def __init__(self, default_price: Explanation | None = None) -> None:
        super().__init__()
        if default_price:
            self.set_default_price(default_price)

    def set_default_price(self, explanation: Explanation) -> None:
        breakdown = (
            f"   ({explanation.format_breakdown().rpartition(' =')[0]})"
            if len(explanation.terms) > 1
            else ""
        )
        self.setPlaceholderText(format_money(explanation.total) + breakdown)
        self.setToolTip(format_tooltip(format_explanation(explanation)))

    @property
    def value(self) -> int | None:
        return parse_optional(self, parse_money)


class CommandDialog(FormDialog):
    """A form for one command. Assign on_submit or override submit_form to execute it."""

    def __init__(
        self, session: CampaignSession, title: str, ok_text: str, intro: str = "", width: int = 480
    ) -> None:
        title = title if len(title) <= _MAX_TITLE_LENGTH else f"{title[:_MAX_TITLE_LENGTH]}…"
        super().__init__(session.window, title, ok_text=ok_text, intro=intro, width=width)
        self.session, self.db = session, session.db
        self.on_submit: Callable[[], object] = tuple
        self._private_team_ids: list[TeamId | None] = []
        self._watched_fields: set[QWidget] = set()
        self._is_override_required = False
        session.view_changed.connect(self._reject_if_hidden)

    def require_private_access(self, team_id: TeamId | None) -> None:
        """Raise ValidationError if team_id's data is hidden now, and close if it becomes so."""
        self._private_team_ids = [team_id]
        if is_team_data_hidden(self.session, team_id):
            self.deleteLater()
            raise ValidationError(
                "This dialog shows private data, so it can't open in privacy mode."
            )

    def execute_command[T, **P](
        self, command: Callable[Concatenate[Database, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return self.session.campaign.execute_command(command, *args, **kwargs)

    def submit_form(self) -> None:
        self.on_submit()

    def show_error(self, error: UserError) -> None:
        bind_override_draft(self.session, error, self.override_reason_edit)
        super().show_error(error)
        self._is_override_required = isinstance(error, OverrideRequiredError)
        for field in set(self.findChildren(QWidget)) - self._watched_fields:
            match field:
                case QLineEdit() if field is not self.override_reason_edit:
                    field.textChanged.connect(self._hide_stale_error)
                case QComboBox():
                    field.currentIndexChanged.connect(self._hide_stale_error)
                case QCheckBox():
                    field.toggled.connect(self._hide_stale_error)
            self._watched_fields.add(field)

    def _hide_stale_error(self) -> None:
        """Hide the error after an edit, unless it names the rules that a reason would override."""
        if not self._is_override_required:
            self.error_label.hide()

    def _reject_if_hidden(self) -> None:
        if any(is_team_data_hidden(self.session, team_id) for team_id in self._private_team_ids):
            self.reject()
