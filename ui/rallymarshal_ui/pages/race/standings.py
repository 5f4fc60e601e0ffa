"""The standings dock."""

from functools import partial
from itertools import compress

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.stages.state import get_event_game, get_standings
from rallymarshal.core.explanations import Explanation, Term, Unit
from rallymarshal.core.ledger import Account, OwnerType
from rallymarshal.core.standings import Standing
from rallymarshal.core.times import format_gap
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell
from rallymarshal_ui.widgets.factories import create_vbox
from rallymarshal_ui.widgets.table_view import TableView


class StandingsPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.table = TableView("Standings", [])
        self.setLayout(create_vbox(self.table))
        self._cached_inputs: object = None

    def refresh_view(self) -> None:
        db, game = self.session.db, get_event_game(self.session.db, self.event_id)
        entrant_infos = self.session.entrant_infos
        standings = get_standings(db, self.event_id, published=self.session.is_privacy_mode)
        stage_state = self.session.stage_state
        is_provisional = bool(
            game.has_provisional_standings
            and stage_state
            and stage_state.context.locked
            and not stage_state.closed
        )
        if self._cached_inputs == (entrant_infos, standings, is_provisional):
            return
        self._cached_inputs = entrant_infos, standings, is_provisional
        is_timed = game.total_unit is Unit.TIME
        columns = [
            Column("Rank", 46, align_right=True),
            Column("Entrant"),
            Column("Provisional", 84, align_right=True)
            if is_provisional
            else Column(game.total_name, 64, align_right=True),
            Column("Gap" if is_timed else "", 88, align_right=True),
        ]
        column_mask = [
            True,
            True,
            bool(game.total_name),
            is_timed or any(standing.status for standing in standings),
        ]
        self.table.set_columns(list(compress(columns, column_mask)))
        rows = []
        for standing in standings:
            gap = (standing.total or 0) - (standings[0].total or 0)
            gap_text = format_gap(gap) if is_timed and gap and standing.position else ""
            gap_explanation = (
                f"Behind {entrant_infos[standings[0].entrant].name}" if gap_text else None
            )
            total_text = (
                "" if standing.total is None else game.total_unit.format_amount(standing.total)
            )
            cells = [
                Cell(
                    str(standing.position or "–"),
                    "accent" if standing.position == 1 else "muted",
                    True,
                ),
                create_entrant_cell(entrant_infos[standing.entrant]),
                Cell(
                    total_text, explanation=partial(self._explain_total, standing, game.total_name)
                ),
                Cell(standing.status or gap_text, "muted", explanation=gap_explanation),
            ]
            rows.append(Row(standing.entrant, list(compress(cells, column_mask))))
        self.table.set_rows(rows)

    def _explain_total(self, standing: Standing, name: str) -> Explanation:
        account = Account(name.lower(), OwnerType.ENTRANT, standing.entrant)
        ledger_explanation = postings.explain_balance(
            self.session.db, account, name, published=self.session.is_privacy_mode
        )
        in_play_term = Term((standing.total or 0) - ledger_explanation.total, "in play")
        terms = (
            (*ledger_explanation.terms, in_play_term)
            if in_play_term.amount
            else ledger_explanation.terms
        )
        return Explanation(name, basis=ledger_explanation.basis, terms=terms, unit=account.unit)
