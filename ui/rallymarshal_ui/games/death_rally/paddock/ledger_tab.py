"""The Ledger tab, and the dialogs for a team's loan."""

from functools import partial

from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.views import statements
from rallymarshal.campaign.views.statements import StatementEntry
from rallymarshal.core import ledger
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import TeamId
from rallymarshal.core.money import format_money, parse_money
from rallymarshal.games.death_rally.commands import loans, pit_stop
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules.accounts import get_arrears_account, get_debt_account
from rallymarshal.games.death_rally.rules.settlement import compute_loan_due
from rallymarshal.storage.rows import Team
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.panel import PRIVACY_MODE_MESSAGE
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.framework.team_panel import TeamPage
from rallymarshal_ui.games.death_rally.paddock.balances import AdjustDialog, OpeningBalancesDialog
from rallymarshal_ui.models.cells import Cell, Column
from rallymarshal_ui.models.explanations import format_explanation
from rallymarshal_ui.models.item_table import ItemColumn, sort_items
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.pages.teams.tab import TeamTab, create_card
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_vbox,
)
from rallymarshal_ui.widgets.item_view import ItemTableView
from rallymarshal_ui.widgets.keyboard import format_key, get_key_name


def _create_amount_column(title: str, sign: int, tone: str) -> ItemColumn[StatementEntry]:
    """Return a column of the amounts that have the given sign. It is blank for the others."""

    def get_amount(entry: StatementEntry) -> int | None:
        return abs(entry.line.amount) if entry.line.amount * sign > 0 else None

    def create_cell(entry: StatementEntry) -> Cell:
        amount = get_amount(entry)
        return Cell(format_money(amount), tone, explanation=entry.line.reason) if amount else Cell()

    return ItemColumn(Column(title, 110, align_right=True), create_cell, get_amount)


_COLUMNS: list[ItemColumn[StatementEntry]] = [
    ItemColumn(
        Column("When", 260), lambda entry: Cell(entry.period, "muted"), lambda entry: entry.line.id
    ),
    ItemColumn(
        Column("Description"),
        lambda entry: Cell(" ".join(entry.line.reason.text.split()), explanation=entry.line.reason),
    ),
    _create_amount_column("In", 1, "good"),
    _create_amount_column("Out", -1, "text"),
    ItemColumn(
        Column("Balance", 120, align_right=True),
        lambda entry: Cell(
            format_money(entry.balance), "bad" if entry.balance < 0 else "text", True
        ),
        lambda entry: entry.balance,
    ),
]
_VIEWS = (
    ("All cash", (ledger.get_cash_account, 0)),
    ("Money in", (ledger.get_cash_account, 1)),
    ("Money out", (ledger.get_cash_account, -1)),
    ("Loan", (get_debt_account, 0)),
    ("Arrears", (get_arrears_account, 0)),
)


def create_repay_dialog(session: CampaignSession, team_id: TeamId) -> CommandDialog:
    dialog = CommandDialog(
        session, "Repay loan", "Repay", "There is no interest. Arrears are cleared first."
    )
    dialog.require_private_access(team_id)
    amount = dialog.add_field(
        "Amount", create_line_edit(format_money(loans.get_default_repayment(session.db, team_id)))
    )
    amount.selectAll()
    dialog.on_submit = lambda: dialog.execute_command(
        loans.repay_loan, team_id=team_id, amount=parse_money(amount.text())
    )
    return dialog


def create_reprisal_dialog(session: CampaignSession, team_id: TeamId) -> CommandDialog:
    intro = "Lenders arrange threats and accidents, and often destroy a clone. Choose one."
    dialog = CommandDialog(
        session, f"The lenders of {session.db.get_row(Team, team_id).name}", "Apply", intro, 520
    )
    dialog.require_private_access(None)
    if not (offers := loans.list_reprisals(session.db, team_id)):
        dialog.deleteLater()
        raise ValidationError("The team has no arrears, so no reprisal applies.")
    reprisal_combo = dialog.add_field(
        "Reprisal", ValueComboBox([(offer.text, offer) for offer in offers])
    )
    repay_button = create_button(
        "Repay instead…", partial(session.open_dialog, create_repay_dialog, team_id)
    )
    repay_button.clicked.connect(dialog.reject)
    dialog.button_layout.insertWidget(0, repay_button)
    dialog.on_submit = lambda: dialog.execute_command(
        loans.apply_reprisal, team_id=team_id, reprisal=reprisal_combo.value
    )
    return dialog


class QuickTransactionEdit(QLineEdit):
    """Records a transaction from an amount and a description. The - and + keys focus it."""

    def __init__(self, tab: TeamTab) -> None:
        super().__init__()
        self._tab = tab
        self.setPlaceholderText(f"Quick entry: type -1200 tires and press {format_key('Enter')}")
        self.setAccessibleName("Quick ledger entry")
        tab.key_bindings += [
            KeyBinding("-", "Quick entry", lambda: self._start_input("-")),
            KeyBinding("+", "", lambda: self._start_input("+"), is_visible=False),
        ]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if get_key_name(event) != "Enter":
            super().keyPressEvent(event)
        elif self._tab.session.run_command(
            pit_stop.record_quick_transaction, team_id=self._tab.team_id, text=self.text()
        ):
            self.clear()
            self._tab.setFocus()
            self._report_cash()

    def _report_cash(self) -> None:
        tab = self._tab
        cash = postings.get_balance(tab.db, ledger.get_cash_account(tab.team_id))
        if tab.is_data_hidden:
            tab.session.show_message("Entered.")
        elif cash < 0:
            tab.session.show_message(
                f"Entered, and the team is overdrawn: {format_money(cash)}.", "warn"
            )
        else:
            tab.session.show_message(f"Entered. The team has {format_money(cash)}.")

    def _start_input(self, sign: str) -> None:
        self.setFocus()
        self.setText(sign)


class LedgerTab(TeamTab):
    title = "Ledger"

    def __init__(self, page: TeamPage) -> None:
        super().__init__(page)
        self.table = ItemTableView("Ledger", _COLUMNS, lambda entry: entry.line.id)
        self.view, self.search = ValueComboBox(_VIEWS), create_line_edit(placeholder="Search")
        self.view.setAccessibleName("Show")
        self.view.setFixedWidth(theme.scale_pixels(130))
        self.view.currentIndexChanged.connect(self.invalidate_view)
        self.search.textChanged.connect(self.invalidate_view)
        self.quick_edit, self.loan = QuickTransactionEdit(self), create_label(role="muted")
        self.key_bindings.append(KeyBinding("/", "Search", self.search.setFocus))
        bar = self.create_button_bar(
            KeyBinding("R", "Repay", self.bind_team_dialog(create_repay_dialog)),
            KeyBinding("L", "Lenders", self.bind_team_dialog(create_reprisal_dialog)),
            KeyBinding("A", "Adjust", self.bind_team_dialog(AdjustDialog)),
            KeyBinding("O", "Opening balances", self.bind_team_dialog(OpeningBalancesDialog)),
        )
        top = create_hbox(self.view, (self.search, 1), (self.quick_edit, 2))
        self.setLayout(
            create_vbox(
                create_card("TRANSACTIONS", top, self.table, create_hbox((bar, 1), self.loan))
            )
        )
        self.setFocusProxy(self.table)

    def refresh_view(self) -> None:
        self.table.placeholder_text = (
            PRIVACY_MODE_MESSAGE if self.is_data_hidden else "No entries match."
        )
        if self.is_data_hidden:
            self.loan.clear()
            self.table.set_items(())
            return
        get_account, sign = self.view.value
        account, search = get_account(self.team_id), self.search.text()
        iter_entries = partial(
            statements.iter_statement, self.db, account, sign=sign, search=search
        )
        self.table.set_query(lambda order: sort_items(iter_entries(), order), statements.PAGE_SIZE)
        owed = postings.get_balance(self.db, get_debt_account(self.team_id))
        overdue = postings.get_balance(self.db, get_arrears_account(self.team_id))
        due = compute_loan_due(get_rally_rules(self.db), owed, overdue)
        text = (
            f"{format_money(due.total)} is due after the next rally"
            if owed
            else "The loan is paid off"
        )
        self.loan.setText(text)
        self.loan.setToolTip(format_tooltip(format_explanation(due)))
