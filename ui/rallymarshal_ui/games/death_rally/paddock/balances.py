"""The dialogs that adjust a team's accounts and set its opening balances."""

from PySide6.QtWidgets import QLineEdit

from rallymarshal.campaign.ledger import postings
from rallymarshal.campaign.roster import teams
from rallymarshal.core import ledger
from rallymarshal.core.answer_types import parse_amount
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId, TeamId
from rallymarshal.core.ledger import Account
from rallymarshal.games.death_rally.commands import characters
from rallymarshal.games.death_rally.commands.transactions import get_rally_rules
from rallymarshal.games.death_rally.rules.accounts import (
    get_arrears_account,
    get_debt_account,
    get_kills_account,
    get_skill_account,
)
from rallymarshal.storage.rows import Team
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.widgets.factories import ValueComboBox, create_line_edit
from rallymarshal_ui.widgets.keyboard import format_shortcuts


class _TeamDialog(CommandDialog):
    def __init__(
        self, session: CampaignSession, team_id: TeamId | None, title: str, ok_text: str, intro: str
    ) -> None:
        options = [
            (team.name, team.id)
            for team in session.db.find_rows(Team)
            if not team.retired or team.id == team_id
        ]
        if not options:
            raise ValidationError(format_shortcuts("Add a team first, with Ctrl+T."))
        super().__init__(session, title, ok_text, intro)
        self.team = self.add_field("Team", ValueComboBox(options, team_id))

    def list_accounts(self) -> list[tuple[str, Account]]:
        team = self.team.value
        return [
            ("Cash", ledger.get_cash_account(team)),
            ("Loan balance", get_debt_account(team)),
            ("Arrears (part of loan)", get_arrears_account(team)),
            *(
                (f"Prestige of {member.name}", ledger.get_prestige_account(member.id))
                for member in teams.get_living_characters(self.session.db, (team,))
            ),
        ]


class AdjustDialog(_TeamDialog):
    def __init__(self, session: CampaignSession, team_id: TeamId | None = None) -> None:
        super().__init__(session, team_id, "Adjust cash or prestige", "Adjust", "")
        self.account = self.add_field("Account", ValueComboBox(self.list_accounts()))
        self.amount = self.add_field(
            "Amount", create_line_edit(placeholder="500 adds, -500 subtracts")
        )
        self.reason_edit = self.add_field("Reason", create_line_edit())
        self.team.currentIndexChanged.connect(
            lambda: self.account.set_options(self.list_accounts())
        )

    def submit_form(self) -> None:
        account = self.account.value
        amount = parse_amount(account.unit, self.amount.text())
        self.session.campaign.execute_command(
            teams.adjust_account, account=account, amount=amount, reason=self.reason_edit.text()
        )


class OpeningBalancesDialog(_TeamDialog):
    def __init__(self, session: CampaignSession, team_id: TeamId | None = None) -> None:
        intro = "For a campaign that began on paper: enter the team's current balances."
        super().__init__(session, team_id, "Opening balances", "Save", intro)
        self.require_private_access(None)
        self.fields: dict[Account, QLineEdit] = {}
        self.input_texts: dict[Account, str] = {}
        self.owner = self.add_field("Accounts", ValueComboBox[CharacterId | None]())
        self.team.currentIndexChanged.connect(self._show_team)
        self.owner.activated.connect(self._show_accounts)
        self._show_team()

    def submit_form(self) -> None:
        input_texts = self.input_texts | {
            account: edit.text() for account, edit in self.fields.items()
        }
        balances = {
            account: parse_amount(account.unit, text) for account, text in input_texts.items()
        }
        self.session.campaign.execute_command(teams.set_opening_balances, balances=balances)

    def _show_team(self) -> None:
        members = teams.get_living_characters(self.db, (self.team.value,))
        self.owner.set_options([("Team", None), *((f"Skills of {c.name}", c.id) for c in members)])
        self._show_accounts()

    def _list_character_accounts(self, character_id: CharacterId) -> list[tuple[str, Account]]:
        skill_names = [
            *get_rally_rules(self.db).skills.names,
            *characters.get_skill_points(self.db, character_id),
        ]
        points = [
            (f"{name} points", get_skill_account(character_id, name))
            for name in dict.fromkeys(skill_names)
        ]
        return [*points, ("Kills", get_kills_account(character_id))]

    def _show_accounts(self) -> None:
        """Show the selected owner's fields, keeping other owners' edits in input_texts."""
        self.input_texts |= {
            account: edit.text() for account, edit in self.fields.items() if edit.isModified()
        }
        while self.form.rowCount() > 2:
            self.form.removeRow(2)
        character_id = self.owner.value
        self.fields = {
            account: self.add_field(
                title,
                create_line_edit(
                    self.input_texts.get(account, str(postings.get_balance(self.db, account)))
                ),
            )
            for title, account in (
                self._list_character_accounts(character_id)
                if character_id
                else self.list_accounts()
            )
        }
