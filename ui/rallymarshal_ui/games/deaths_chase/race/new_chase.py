"""The dialog that starts a Death's Chase."""

from msgspec.structs import asdict
from PySide6.QtWidgets import QCheckBox

from rallymarshal.campaign.events.eligibility import RacerId
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core.answer_types import parse_integer
from rallymarshal.core.text import format_count, format_signed
from rallymarshal.games.deaths_chase.commands import chases
from rallymarshal.games.deaths_chase.rules.game import DEATHS_CHASE
from rallymarshal.games.deaths_chase.rules.setup import MAX_PILOTS, Pilot
from rallymarshal.games.deaths_chase.rules.tables import Rules
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.deaths_chase.race.combat_dialog import TRAIT_OPTIONS, create_combat_field
from rallymarshal_ui.pages.race.racers import ExtraColumn, RacerList
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import create_hbox, create_line_edit, wrap_layout


class NewChaseDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        rules = get_active_rules(session.db, Rules)
        intro = (
            f"{format_count(rules.race.laps, 'lap')} of "
            f"{format_count(rules.race.rounds, 'round')}. "
            "Only names are required. Top speed and Climb count only when every aircraft has one."
        )
        super().__init__(
            session.window, "New Death's Chase", ok_text="Start", intro=intro, width=1120
        )
        self._session = session
        self.name = create_line_edit(placeholder=DEATHS_CHASE.title)
        penalty = format_signed(rules.piloting.difficult_terrain)
        self.terrain = QCheckBox(f"Difficult terrain ({penalty} to Piloting)")
        self.add_field("Name", wrap_layout(create_hbox((self.name, 1), self.terrain, spacing=16)))
        self.pilots = RacerList(
            session.db,
            _build_columns(rules),
            noun="pilot",
            max_racers=MAX_PILOTS,
            visible_rows=8,
            get_extras=self._get_last_pilot_values,
        )
        self.body.addWidget(self.pilots, 1)
        self.pilots.setFocus()

    def submit_form(self) -> None:
        event_id = self._session.campaign.execute_command(
            chases.start_chase,
            starters=[(racer.entry, Pilot(**racer.extras)) for racer in self.pilots.get_racers()],
            name=self.name.text(),
            difficult_terrain=self.terrain.isChecked(),
        )
        self._session.show_event(event_id)

    def _get_last_pilot_values(self, racer: RacerId) -> dict[str, object]:
        pilot = chases.find_last_pilot(self._session.db, racer)
        return asdict(pilot) if pilot else {}


def _build_columns(rules: Rules) -> list[ExtraColumn]:
    edges_help = "A standing modifier to Piloting, such as +2 for Ace"
    return [
        ExtraColumn("die", "Piloting", rules.pilots.die, TRAIT_OPTIONS, width=100),
        ExtraColumn(
            "wild_card", "Wild Card", True, width=56, tooltip="A Wild Card rolls the Wild Die too"
        ),
        ExtraColumn("edges", "Edges", 0, parse=parse_integer, width=46, tooltip=edges_help),
        ExtraColumn("bennies", "Bennies", rules.pilots.bennies, parse=parse_integer, width=50),
        ExtraColumn("aircraft", "Aircraft", width=130),
        ExtraColumn("top_speed", "Top speed", None, parse=parse_integer, width=64),
        ExtraColumn("climb", "Climb", None, parse=parse_integer, width=48),
        ExtraColumn("combat", "Combat", width=140, create_field=create_combat_field),
    ]
