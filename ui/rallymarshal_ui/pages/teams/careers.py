"""The Career and Memorial tabs, which cover the events of every game."""

from collections.abc import Callable
from functools import partial

from rallymarshal.campaign import event_index
from rallymarshal.campaign.extensions import get_adapter
from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import careers
from rallymarshal.core import ledger
from rallymarshal.core.explanations import Unit
from rallymarshal.core.ids import CharacterId, TeamId
from rallymarshal.core.text import format_count, format_ordinal, join_names
from rallymarshal.storage.database import Database
from rallymarshal.storage.rows import Character, EventState, Team
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.registry import get_roster_spec
from rallymarshal_ui.framework.team_panel import TeamPage
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.teams.tab import TeamTab, create_card
from rallymarshal_ui.widgets.factories import create_hbox, create_label, create_vbox
from rallymarshal_ui.widgets.table_view import TableView


class CareerTable(TableView):
    def __init__(self, db: Database, *, show_crews: bool = False) -> None:
        columns = [Column("Event"), Column("Game", 110), Column("Raced as"), Column("Result", 90)]
        super().__init__(
            "Career", columns + [Column("Crew")] * show_crews, placeholder_text="No events yet."
        )
        self._db = db

    def show_character(self, character_id: CharacterId) -> None:
        self._show_entries(partial(careers.list_character_career, self._db, character_id))

    def show_team(self, team_id: TeamId) -> None:
        self._show_entries(partial(careers.list_team_career, self._db, team_id))

    def _show_entries(self, fetch_entries: Callable[[int], list[careers.CareerEntry]]) -> None:
        def fetch_page(offset: int) -> list[Row]:
            return [self._build_row(entry) for entry in fetch_entries(offset)]

        self.set_rows(fetch_page(0), fetch_page)

    def _build_row(self, entry: careers.CareerEntry) -> Row:
        event, entrant = entry.event, entry.entrant
        if position := entrant.position:
            result = Cell(
                format_ordinal(position), "accent" if position == 1 else "text", position <= 3
            )
        else:
            unplaced_text = "Unplaced" if event.state is EventState.SETTLED else "In progress"
            result = Cell("Withdrew" if entrant.withdrawn else unplaced_text, "muted")
        game = Cell(get_adapter(event.game).game.title, "muted")
        db = self._db
        title = event_index.format_event_title(db, event)
        event_cell = Cell(event_index.format_event_name(db, event), explanation=title)
        cells = [event_cell, game, Cell(entrant.name), result, Cell(join_names(entry.crew))]
        return Row(entrant.id, cells[: len(self.cell_model.columns)])


class CareerTab(TeamTab):
    title = "Career"

    def __init__(self, page: TeamPage) -> None:
        super().__init__(page)
        self.members_table = TableView("Current and former members", [Column("Member")])
        self.members_table.current_cell_changed.connect(self.invalidate_view)
        self.table = CareerTable(self.db, show_crews=True)
        self.summary_label = create_label(role="muted")
        self.summary_label.setContentsMargins(7, 0, 7, 4)
        events = create_card("EVENTS", self.table, self.summary_label)
        self.setLayout(create_hbox((create_card("MEMBERS", self.members_table), 1), (events, 4)))
        self.members_table.horizontalHeader().hide()
        self.setFocusProxy(self.members_table)

    def refresh_view(self) -> None:
        def fetch_page(offset: int) -> list[Row]:
            members = self.db.find_newest_rows(
                Character.Filter(team_id=self.team_id), careers.PAGE_SIZE, offset - 1
            )
            return [Row(c.id, [Cell(c.name, note="former" * c.dismissed)]) for c in members]

        selected_id = self.members_table.current_key
        rows = [Row(0, [Cell("Whole team", bold=True)]), *fetch_page(1)]
        # Reload pages up to selected_id, so that it stays selected.
        while (
            selected_id
            and all(r.key != selected_id for r in rows)
            and len(rows) < len(self.members_table.cell_model.rows)
        ):
            if not (next_rows := fetch_page(len(rows))):
                break
            rows += next_rows
        self.members_table.set_rows(rows, fetch_page)
        self.summary_label.clear()
        if character_id := self.members_table.current_key:
            self.table.show_character(character_id)
            prestige, kills = (
                postings.get_balance(
                    self.db, get_account(character_id), published=self.session.is_privacy_mode
                )
                for get_account in (
                    ledger.get_prestige_account,
                    get_roster_spec().load_kills_account(),
                )
            )
            state = " · dead" * bool(
                postings.get_balance(self.db, ledger.get_dead_account(character_id))
            )
            prestige_text = Unit.NUMBER.format_amount(prestige)
            self.summary_label.setText(
                f"{prestige_text} prestige · {format_count(kills, 'kill')}{state}"
            )
        else:
            self.members_table.select_key(0)
            self.table.show_team(self.team_id)


class MemorialTab(TeamTab):
    title = "Memorial"

    def __init__(self, page: TeamPage) -> None:
        super().__init__(page)
        columns = [Column("Character"), Column("Team"), Column("Event"), Column("Cause")]
        columns += [Column("Prestige", 70, True), Column("Kills", 56, True)]
        self.table = TableView(
            "Memorial", columns, placeholder_text="No character has died permanently."
        )
        revert_death = self.bind_row_dialog(
            self.table, get_roster_spec().load_revert_death_dialog()
        )
        bar = self.create_button_bar(KeyBinding("R", "Revert death", revert_death))
        self.setLayout(create_vbox(create_card("DEATHS IN ALL TEAMS", self.table, bar)))
        self.setFocusProxy(self.table)

    def refresh_view(self) -> None:
        self.table.set_rows(self._fetch_page(0), self._fetch_page)

    def _fetch_page(self, offset: int) -> list[Row]:
        rows = []
        for death_record in careers.list_deaths(self.db, offset):
            character_id, team = (
                death_record.character.id,
                self.db.get_row(Team, death_record.character.team_id),
            )
            cells = [
                Cell(death_record.character.name, bold=True),
                Cell(team.name, plate=(str(team.number), team.colour)),
                Cell(death_record.event),
                Cell(death_record.cause, "muted", explanation=death_record.cause),
                *(
                    Cell(
                        account.unit.format_amount(
                            postings.get_balance(
                                self.db, account, published=self.session.is_privacy_mode
                            )
                        ),
                        explanation=partial(
                            postings.explain_balance,
                            self.db,
                            account,
                            title,
                            published=self.session.is_privacy_mode,
                        ),
                    )
                    for title, account in (
                        ("Prestige", ledger.get_prestige_account(character_id)),
                        ("Kills", get_roster_spec().load_kills_account()(character_id)),
                    )
                ),
            ]
            rows.append(Row(character_id, cells))
        return rows
