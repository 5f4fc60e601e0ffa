"""The Crew tab: a team's characters, with the skills and career of the selected one."""

from functools import partial

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.core import ledger
from rallymarshal.core.ids import CharacterId
from rallymarshal.core.ledger import Account
from rallymarshal.core.text import format_count
from rallymarshal.games.death_rally.commands import body_armor, characters, clones, roster
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules import skills
from rallymarshal.games.death_rally.rules.accounts import (
    get_captive_account,
    get_kills_account,
    get_skill_account,
    get_wounds_account,
)
from rallymarshal.games.death_rally.rules.awards import get_ace_rank
from rallymarshal.storage.rows import Character
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.team_panel import TeamPage
from rallymarshal_ui.games.death_rally.paddock import clone_dialogs, crew_dialogs
from rallymarshal_ui.games.death_rally.paddock.builder import CharacterBuilderDialog
from rallymarshal_ui.games.death_rally.paddock.crew_columns import (
    CREW_COLUMNS,
    Balance,
    Condition,
    CrewMember,
    Seat,
    WornArmor,
    create_balance_cell,
)
from rallymarshal_ui.models.cells import Cell, Column, Row
from rallymarshal_ui.pages.teams.careers import CareerTable
from rallymarshal_ui.pages.teams.notes import create_character_note_dialog
from rallymarshal_ui.pages.teams.tab import TeamTab, create_card
from rallymarshal_ui.widgets.factories import create_hbox, create_vbox
from rallymarshal_ui.widgets.item_view import ItemTableView
from rallymarshal_ui.widgets.table_view import TableView

_SKILL_COLUMNS = (
    Column("Skill"),
    Column("Level", 130),
    Column("Points", 60, True),
    Column("Next", 56, True),
)


class CrewTab(TeamTab):
    title = "Crew"

    def __init__(self, page: TeamPage) -> None:
        super().__init__(page)
        self.table = ItemTableView(
            "Crew",
            CREW_COLUMNS,
            lambda member: member.character.id,
            placeholder_text="This team has no characters. Press H to hire one.",
        )
        self.skills = TableView("Skills", _SKILL_COLUMNS, placeholder_text="No skills yet.")
        self.career = CareerTable(self.db)
        bind_selected = partial(self.bind_row_dialog, self.table)
        bar = self.create_button_bar(
            KeyBinding("H", "Hire", self.bind_team_dialog(CharacterBuilderDialog)),
            KeyBinding("S", "Seat", bind_selected(crew_dialogs.create_seat_dialog)),
            KeyBinding("P", "Points", bind_selected(crew_dialogs.create_points_dialog)),
            KeyBinding("C", "Clones", bind_selected(clone_dialogs.create_clone_dialog)),
            KeyBinding("W", "Wounds", bind_selected(crew_dialogs.create_wounds_dialog)),
            KeyBinding("B", "Body armor", bind_selected(crew_dialogs.create_armor_dialog)),
            KeyBinding("D", "Death", bind_selected(crew_dialogs.create_death_dialog)),
            KeyBinding("R", "Rename", bind_selected(crew_dialogs.create_rename_dialog)),
            KeyBinding("N", "Note", bind_selected(create_character_note_dialog)),
            KeyBinding("X", "Dismiss", bind_selected(crew_dialogs.create_dismiss_dialog)),
        )
        self.table.current_cell_changed.connect(self.invalidate_view)
        self.table.row_activated.connect(bind_selected(crew_dialogs.create_points_dialog))
        bottom_row = create_hbox(
            (create_card("SKILLS", self.skills), 2), (create_card("CAREER", self.career), 3)
        )
        self.setLayout(create_vbox((create_card("CREW", self.table, bar), 1), (bottom_row, 1)))
        self.setFocusProxy(self.table)

    def refresh_view(self) -> None:
        members = self.db.find_rows(Character.Filter(team_id=self.team_id, dismissed=False))
        self.table.set_items(map(self._load_member, members))
        self.table.ensure_selection()
        if member := self.table.current_item:
            self.skills.set_rows(self._build_skill_rows(member.character.id, member.wound_penalty))
            self.career.show_character(member.character.id)
        else:
            self.skills.set_rows([])
            self.career.set_rows([])

    def _load_balance(self, account: Account, title: str) -> Balance:
        """Return the balance of account, from its public postings only in privacy mode."""
        published = self.session.is_privacy_mode
        return Balance(
            postings.get_balance(self.db, account, published=published),
            account.unit,
            partial(postings.explain_balance, self.db, account, title, published=published),
        )

    def _load_member(self, character: Character) -> CrewMember:
        db, rules, is_hidden = self.db, get_rally_rules(self.db), self.is_data_hidden
        seat = None
        for vehicle in teams.get_team_vehicles(db, self.team_id):
            if character.id in (vehicle.driver_id, vehicle.gunner_id):
                seat = Seat(vehicle.name, character.id == vehicle.driver_id)
        skill_points = characters.get_skill_points(
            db, character.id, published=self.session.is_privacy_mode
        )
        kills = self._load_balance(get_kills_account(character.id), "Kills")
        wound_count = 0 if is_hidden else postings.get_balance(db, get_wounds_account(character.id))
        condition = self._get_condition(character.id, wound_count)
        is_penalty_shown = not self.session.is_privacy_mode and condition not in (
            Condition.DEAD,
            Condition.BODY_HELD,
        )
        return CrewMember(
            character=character,
            seat=seat,
            skill_levels={
                name: level
                for name, points in sorted(skill_points.items(), key=lambda skill: -skill[1])
                if (level := skills.get_skill_level(rules, points, name)) is not None
            },
            prestige=self._load_balance(ledger.get_prestige_account(character.id), "Prestige"),
            kills=kills,
            ace_rank=get_ace_rank(rules, kills.amount),
            condition=condition,
            wound_count=wound_count,
            wound_penalty=characters.get_wound_penalty(db, character.id) if is_penalty_shown else 0,
            armor=None if is_hidden else self._load_armor(character.id),
            clone_counts={} if is_hidden else clones.get_clone_counts(db, character.id),
            is_data_hidden=is_hidden,
        )

    def _load_armor(self, character_id: CharacterId) -> WornArmor | None:
        if (suit := body_armor.get_worn_suit(self.db, character_id)) is None:
            return None
        max_dp = suit.part.dp
        return WornArmor(suit.name, max_dp - suit.hits if max_dp else None, max_dp)

    def _get_condition(self, character_id: CharacterId, wound_count: int) -> Condition:
        is_dead, is_captive = (
            postings.get_balance(self.db, account, published=self.session.is_privacy_mode)
            for account in (
                ledger.get_dead_account(character_id),
                get_captive_account(character_id),
            )
        )
        if is_captive:
            return Condition.BODY_HELD if is_dead else Condition.CAPTIVE
        if is_dead:
            return Condition.DEAD
        if not wound_count:
            return Condition.ALIVE if self.is_data_hidden else Condition.FIT
        is_knocked_out = roster.is_knocked_out(self.db, character_id)
        return Condition.KNOCKED_OUT if is_knocked_out else Condition.WOUNDED

    def _build_skill_rows(self, character_id: CharacterId, wound_penalty: int) -> list[Row]:
        rules, rows = get_rally_rules(self.db), []
        for name, points in characters.get_skill_points(
            self.db, character_id, published=self.session.is_privacy_mode
        ).items():
            level = skills.get_skill_level(rules, points, name)
            is_lowered = wound_penalty > 0 and level is not None
            cells = [
                Cell(name),
                Cell(
                    skills.format_skill_level(level),
                    "warn" if is_lowered else "text",
                    note=f"−{wound_penalty} wounded" * is_lowered,
                    explanation=rules.build_explanation("skills", format_count(points, "point")),
                ),
                create_balance_cell(
                    self._load_balance(get_skill_account(character_id, name), name)
                ),
                Cell(str(skills.get_next_level_points(rules, points, name) or "–"), "muted"),
            ]
            rows.append(Row(name, cells))
        if postings.get_balance(
            self.db, general_account := characters.get_general_points_account(character_id)
        ):
            points_cell = create_balance_cell(self._load_balance(general_account, "General points"))
            rows.append(
                Row("", [Cell("General points", "accent"), Cell("to spend"), points_cell, Cell()])
            )
        return rows
