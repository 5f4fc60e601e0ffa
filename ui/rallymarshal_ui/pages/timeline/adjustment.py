"""The alternative to a correction: posts adjustments now, and leaves past stages unchanged."""

from collections.abc import Sequence

from PySide6.QtWidgets import QFormLayout, QLineEdit

from rallymarshal.campaign.corrections import adjustments
from rallymarshal.campaign.corrections.diff import Difference, compute_net_changes
from rallymarshal.campaign.ledger.accounts import get_account_owner
from rallymarshal.campaign.stages.state import get_event_game
from rallymarshal.core.answer_types import parse_amount
from rallymarshal.core.ledger import Account
from rallymarshal.storage.rows import Event, EventState
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    create_label,
    create_line_edit,
    create_scroll_area,
    wrap_layout,
)


class AdjustmentDialog(FormDialog):
    def __init__(
        self, session: CampaignSession, event: Event, differences: Sequence[Difference], reason: str
    ) -> None:
        intro = "Past stages are not changed. Empty amounts are ignored."
        if differences:
            intro += " The suggested amounts are the changes that the correction would make."
        if not get_event_game(session.db, event.id).total_name and event.state is EventState.OPEN:
            intro += " This game has no totals: change its order on the race page, with M."
        super().__init__(session.window, "Post adjustments", ok_text="Post", intro=intro, width=560)
        self._session, self._event = session, event
        self.reason_edit = self.add_field("Reason", create_line_edit(reason))
        proposed_amounts = compute_net_changes(differences)
        form = QFormLayout()
        self.amount_edits: dict[Account, QLineEdit] = {}
        for account in {
            **proposed_amounts,
            **dict.fromkeys(adjustments.list_default_accounts(session.db, event)),
        }:
            if adjustments.can_adjust(event, account):
                amount_text = (
                    account.unit.format_amount(proposed_amounts[account])
                    if account in proposed_amounts
                    else ""
                )
                owner_name = get_account_owner(session.db, account)[0]
                title = f"{owner_name[:40]}: {account.detail or account.kind}"
                self.amount_edits[account] = create_line_edit(amount_text)
                self.amount_edits[account].setAccessibleName(title)
                form.addRow(create_label(title, "muted"), self.amount_edits[account])
        area = create_scroll_area(wrap_layout(form))
        area.setMinimumHeight(theme.scale_pixels(320))
        self.body.addWidget(area, 1)

    def submit_form(self) -> None:
        amounts = {
            account: parse_amount(account.unit, edit.text())
            for account, edit in self.amount_edits.items()
            if edit.text().strip()
        }
        self._session.campaign.execute_command(
            adjustments.post_adjustments,
            event_id=self._event.id,
            amounts=amounts,
            reason=self.reason_edit.text(),
        )
