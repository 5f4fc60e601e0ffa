"""The Awards panel: a stage's prestige and skill points, proposed until it closes."""

from rallymarshal.core.explanations import Explanation, Term
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.text import format_signed
from rallymarshal.games.death_rally.rules.result import Award, StageResult
from rallymarshal.storage.rows import Character, Team
from rallymarshal_ui.framework.game_plugin import RacePanel
from rallymarshal_ui.framework.input_controller import InputController
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.cells import Cell, Column, Row, create_entrant_cell
from rallymarshal_ui.pages.race.override import OverrideDialog
from rallymarshal_ui.widgets.factories import create_button, create_hbox, create_label, create_vbox
from rallymarshal_ui.widgets.table_view import TableView

_COLUMNS = (
    Column("Car", 160),
    Column("Character", 150),
    Column("Prestige", 70, align_right=True),
    Column("Skill points", 200),
    Column("Reason"),
)


def _sum_awards(awards: list[Award], title: str) -> Explanation | None:
    if not awards:
        return None
    terms = tuple(Term(award.amount, award.explanation.text.lower()) for award in awards)
    return Explanation(title, awards[0].explanation.rule, awards[0].explanation.basis, terms)


class AwardsPanel(RacePanel):
    def __init__(
        self, session: CampaignSession, input_controller: InputController, game: str
    ) -> None:
        super().__init__(session, input_controller, game)
        self.heading = create_label(role="strong")
        self.change_button = create_button("Edit award…", self._change_award, "small")
        self.table = TableView("Awards", _COLUMNS)
        self.table.row_activated.connect(self._change_award)
        top = create_hbox((self.heading, 1), self.change_button)
        top.setContentsMargins(7, 0, 4, 0)
        self.setLayout(create_vbox(top, (self.table, 1), spacing=2, margin=4))

    def refresh_view(self) -> None:
        stage_state, db = self.session.stage_state, self.session.db
        if stage_state is None:
            return
        result: StageResult = self.session.result
        entrant_infos = self.session.entrant_infos
        closed_heading = f"Awarded for stage {result.number}"
        self.heading.setText(
            closed_heading
            if stage_state.closed
            else "Proposed awards, applied when the stage closes"
        )
        pending_text = "Awards are proposed once the hazards are rolled."
        self.table.placeholder_text = (
            "This stage gave no awards." if stage_state.closed else pending_text
        )
        self.change_button.setEnabled(not stage_state.closed and bool(result.awards))
        car_by_seat = {seat: car for car, crew in result.crews.items() for seat in crew}
        awards_by_seat: dict[CharacterId, list[Award]] = {}
        for award in result.awards:
            awards_by_seat.setdefault(CharacterId(award.account.id), []).append(award)
        rows = []
        for seat, awards in awards_by_seat.items():
            prestige = _sum_awards([a for a in awards if a.account.kind == "prestige"], "Prestige")
            skills = [award for award in awards if award.account.kind == "skill"]
            points: dict[str, int] = {}
            for award in skills:
                points[award.account.detail] = points.get(award.account.detail, 0) + award.amount
            total = prestige.total if prestige else 0
            texts = dict.fromkeys(
                a.explanation.text for a in awards if a.account.kind == "prestige"
            )
            cells = [
                create_entrant_cell(entrant_infos[car_by_seat[seat]])
                if seat in car_by_seat
                else Cell("Support", "muted"),
                Cell(db.get_row(Character, seat).name),
                Cell(
                    format_signed(total),
                    "good" if total > 0 else "bad" if total else "muted",
                    True,
                    explanation=prestige,
                ),
                Cell(
                    ", ".join(f"{k} {format_signed(n)}" for k, n in points.items()),
                    explanation=_sum_awards(skills, "Skill"),
                ),
                Cell("; ".join(texts), "muted"),
            ]
            rows.append(Row(awards[0].key, cells))
        for payment in result.payments:
            team, is_cash = db.get_row(Team, payment.account.id), payment.account.kind == "cash"
            payment_text = (
                payment.account.unit.format_amount(payment.amount)
                if is_cash
                else payment.account.detail
            )
            payment_cell = Cell(
                payment_text, note=payment.explanation.text, explanation=payment.explanation
            )
            rows.append(Row(payment.key, [Cell(team.name, bold=True), *[Cell()] * 3, payment_cell]))
        self.table.set_rows(rows)

    def _change_award(self) -> None:
        if self.change_button.isEnabled():
            key = self.table.current_key or self.table.cell_model.rows[0].key
            self.session.open_dialog(OverrideDialog, key)
