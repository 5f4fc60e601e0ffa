"""The Try design dialog: the draft's fight odds against a saved design or a rival."""

from functools import partial

from rallymarshal.campaign.roster import teams
from rallymarshal.car_wars.combat.setup import CombatantSetup
from rallymarshal.car_wars.design.model import VehicleDesign
from rallymarshal.car_wars.design.stock import list_stock_designs
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import VehicleId
from rallymarshal.games.death_rally.analysis import duels, odds_inputs
from rallymarshal.games.death_rally.analysis.fight_odds import OddsInput
from rallymarshal.storage.rows import SavedDesign
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.death_rally.analysis.fight_odds import OddsTable
from rallymarshal_ui.games.death_rally.designer.draft import DraftEditor
from rallymarshal_ui.pages.teams.forms import CommandDialog
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.factories import ValueComboBox

_INTRO = (
    'Automatic fights on a good road, 20" apart, at 60 mph in front and 80 mph behind. A design '
    "has a balanced crew at base skills, and a rival its present crew and damage."
)


class TrialDialog(CommandDialog):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session, "Try design", "Close", _INTRO, width=720)
        self.require_private_access(None)
        self.cancel_button.hide()
        self._editor = DraftEditor.get_instance(session)
        self._opponents = self._list_opponents()
        self.opponent = ValueComboBox[int]()
        self.opponent.set_options([(label, i) for i, (label, _) in enumerate(self._opponents)])
        self.form.addRow("&Opponent", self.opponent)
        self.front_odds, self.back_odds = OddsTable(), OddsTable()
        for table in (self.front_odds, self.back_odds):
            table.setFixedHeight(theme.scale_pixels(116))
            self.body.addWidget(table)
            self.finished.connect(lambda _, table=table: table.show_notice(""))
        self.opponent.currentIndexChanged.connect(self._show_odds)
        session.closing.connect(self.reject)
        self._show_odds()

    def _list_opponents(self) -> list[tuple[str, VehicleId | VehicleDesign]]:
        return [
            *(
                (f"{vehicle.name} ({team.name})", vehicle.id)
                for team in teams.get_active_teams(self.db)
                for vehicle in teams.get_team_vehicles(self.db, team.id)
                if vehicle.design.revision_id
            ),
            *((f"{r.content.name} (saved)", r.content) for r in self.db.find_rows(SavedDesign)),
            *((f"{stock.design.name} (stock)", stock.design) for stock in list_stock_designs()),
        ]

    def _show_odds(self) -> None:
        self.front_odds.show_odds(partial(self._load_input, is_in_front=True), "Starting in front")
        self.back_odds.show_odds(partial(self._load_input, is_in_front=False), "Starting behind")

    def _load_input(self, *, is_in_front: bool) -> OddsInput:
        draft = self._build_combatant(self._editor.design)
        opponent = self._build_combatant(self._opponents[self.opponent.value][1])
        lineup = (draft, opponent) if is_in_front else (opponent, draft)
        return odds_inputs.build_odds_input(self.db, duels.build_duel(*lineup))

    def _build_combatant(self, source: VehicleId | VehicleDesign) -> CombatantSetup:
        if not isinstance(source, VehicleDesign):
            return odds_inputs.build_rival(self.db, source)
        combatant = duels.build_duelist(self._editor.catalog, source, source.name or "This design")
        if not combatant.crew or not combatant.top_speed:
            raise ValidationError(f"{combatant.name} needs a driver, and the power to move.")
        return combatant
