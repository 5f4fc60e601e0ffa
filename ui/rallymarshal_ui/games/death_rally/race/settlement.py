"""The settlement table: prizes, sponsorship and loan payments, before and after payment."""

from collections.abc import Iterator, Mapping

from PySide6.QtWidgets import QWidget

from rallymarshal.campaign.roster import entrants
from rallymarshal.core.explanations import Basis, Explanation, Term, Unit
from rallymarshal.core.ids import TeamId
from rallymarshal.core.money import format_money
from rallymarshal.core.standings import EntrantInfo
from rallymarshal.core.text import format_count
from rallymarshal.games.death_rally.commands import pending_items, settlements
from rallymarshal.games.death_rally.rules.settlement import Settlement
from rallymarshal.storage.rows import Event, EventState, Team
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.widgets.factories import create_vbox
from rallymarshal_ui.widgets.keyboard import format_key
from rallymarshal_ui.widgets.redactable_edit import REDACTED_TEXT
from rallymarshal_ui.widgets.table_view import TableView

_INDENT = " " * 10
_TITLES = (
    "Cash before",
    "Prizes",
    "Sponsorship",
    "Loan due",
    "Repaid",
    "Cash after",
    "Owed",
    "Arrears",
)


def _create_money_cell(
    amount: int, explanation: Explanation | None = None, tone: str = "text", bold: bool = False
) -> Cell:
    return Cell(format_money(amount), tone if amount else "faint", bold, explanation=explanation)


def _create_sum_explanation(text: str, *terms: Term) -> Explanation:
    return Explanation(text, basis=Basis.RULE, terms=terms, unit=Unit.MONEY)


def _iter_prize_rows(
    settlement: Settlement, team: TeamId, entrant_infos: Mapping[int, EntrantInfo]
) -> Iterator[Row]:
    for car, prize in settlement.prizes.items():
        if settlement.finishers[car].team == team:
            name = Cell(f"{_INDENT}{prize.text}", "muted", note=entrant_infos[car].name)
            cells = [name, Cell(), _create_money_cell(prize.total, prize, "muted")]
            yield Row(("prize", car), [*cells, *[Cell()] * 6])


def _iter_adjustment_rows(original: Settlement, current: Settlement, team: TeamId) -> Iterator[Row]:
    """Yield a row for the team's change in payout from original to current, if any."""
    original_payout, payout = original.payouts[team], current.payouts[team]
    pairs = (
        (original_payout.prizes, payout.prizes),
        (original_payout.sponsorship.total, payout.sponsorship.total),
    )
    if any(before != after for before, after in pairs):
        sums = [
            _create_sum_explanation("Adjusted", Term(new, "due"), Term(-old, "first paid"))
            for old, new in pairs
        ]
        cells = [Cell(f"{_INDENT}Of which corrections", "warn"), Cell()]
        cells += [_create_money_cell(change.total, change, "warn") for change in sums]
        yield Row(("adjusted", team), [*cells, *[Cell()] * 5])


class SettlementView(QWidget):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__()
        self._session = session
        columns = [Column("Team"), *(Column(title, 88, align_right=True) for title in _TITLES)]
        placeholder_text = "No payments: no stage was completed, or the cars have no teams."
        self.teams = TableView("Settlement", columns, placeholder_text=placeholder_text)
        self.setLayout(create_vbox(self.teams))

    def show_event(self, event: Event) -> str:
        """Fill the table with the settlement of event, and return a one-line summary."""
        settlement = settlements.get_settlement(self._session.db, event.id)
        original = settlements.find_original_settlement(self._session.db, event.id) or settlement
        entrant_infos = entrants.get_entrant_infos(self._session.db, event.id)
        self.teams.set_rows(
            [
                table_row
                for team in settlement.payouts
                for table_row in (
                    self._build_team_row(settlement, team),
                    *_iter_prize_rows(settlement, team, entrant_infos),
                    *_iter_adjustment_rows(original, settlement, team),
                )
            ]
        )
        if event.state is EventState.SETTLED and not settlement.stages:
            return "Closed with no payout"
        prizes = format_money(sum(prize.total for prize in settlement.prizes.values()))
        prizes += " in prizes"
        if settlement.stages and not settlement.prizes:
            prizes = "No car is ranked, so no prize is won"
        paid_text = "Paid" if original == settlement else "Paid, and adjusted since by a correction"
        status = (
            paid_text if event.state is EventState.SETTLED else "Nothing is paid until you settle"
        )
        pending_text = pending_items.format_settlement_warning(self._session.db, event.id)
        if (
            pending_text
            and event.state is not EventState.SETTLED
            and not self._session.is_privacy_mode
        ):
            status = f"Resolve {pending_text} first ({format_key('Ctrl+G')})"
        return f"{format_count(settlement.stages, 'stage')} completed · {prizes} · {status}"

    def _build_team_row(self, settlement: Settlement, team_id: TeamId) -> Row:
        team = self._session.db.get_row(Team, team_id)
        balances, payout = settlement.finances[team_id], settlement.payouts[team_id]
        prize_terms = [
            Term(
                prize.total,
                f"{settlement.finishers[car].name}, {prize.text} {prize.terms[0].label}",
            )
            for car, prize in settlement.prizes.items()
            if settlement.finishers[car].team == team_id
        ]
        cash_after = _create_sum_explanation(
            "Cash after",
            Term(balances.cash, "before"),
            Term(payout.prizes, "prizes"),
            Term(payout.sponsorship.total, "sponsorship"),
            Term(-payout.repaid, "repaid"),
        )
        owed = _create_sum_explanation(
            "Owed", Term(balances.owed, "before"), Term(-payout.repaid, "repaid")
        )
        arrears = _create_sum_explanation(
            "Arrears", Term(payout.due.total, "due"), Term(-payout.repaid, "repaid")
        )
        private_cells = [
            _create_money_cell(balances.cash),
            _create_money_cell(payout.due.total, payout.due),
            _create_money_cell(
                payout.repaid,
                _create_sum_explanation("The amount due, limited to the team's cash"),
            ),
            _create_money_cell(payout.cash, cash_after, bold=True),
            _create_money_cell(payout.owed, owed),
            _create_money_cell(payout.arrears, arrears, "bad"),
        ]
        if self._session.is_privacy_mode and not team.is_ledger_public:
            private_cells = [Cell(REDACTED_TEXT, "faint")] * len(private_cells)
        return Row(
            team_id,
            [
                Cell(team.name, bold=True, plate=(str(team.number), team.colour)),
                private_cells[0],
                _create_money_cell(
                    payout.prizes, _create_sum_explanation("Prizes", *prize_terms), "good"
                ),
                _create_money_cell(payout.sponsorship.total, payout.sponsorship, "good"),
                *private_cells[1:],
            ],
        )
