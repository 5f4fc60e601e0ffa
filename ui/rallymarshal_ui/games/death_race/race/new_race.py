"""The dialog that starts a Death Race."""

from functools import partial

from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core.answer_types import IntegerAnswer, parse_integer
from rallymarshal.core.money import format_money, parse_money
from rallymarshal.games.death_race.commands import races
from rallymarshal.games.death_race.rules.setup import Starter
from rallymarshal.games.death_race.rules.tables import MAX_SKILL, Rules
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.pages.race.racers import ExtraColumn, RacerList
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    ValueComboBox,
    create_button,
    create_checkbox,
    create_hbox,
    create_line_edit,
    wrap_layout,
)

_COLUMNS = (
    ExtraColumn(
        "skill",
        "Drive skill",
        None,
        parse=IntegerAnswer(1, MAX_SKILL).parse_text,
        tooltip="Leave blank to roll it at the start.",
    ),
    ExtraColumn(
        "bounty",
        "Bounty",
        0,
        parse=parse_money,
        width=96,
        tooltip="In dollars. An established gang may carry one.",
    ),
)
_ROAD_MODES = (
    ("Roll each section during the race", False),
    ("Roll in advance, and reveal one section at a time", True),
)


class NewRaceDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        rules = get_active_rules(session.db, Rules)
        intro = (
            f"Each player builds a renegade car for {format_money(rules.car.budget)}, or brings a "
            "gang's car. The first across the line ends the race, and the highest score wins it."
        )
        super().__init__(session.window, "New Death Race", ok_text="Start", intro=intro, width=660)
        self._session = session
        self.name = self.add_field("Name", create_line_edit(placeholder="Death Race"))
        self.length = create_line_edit(str(rules.track.usual_length), "Sections")
        lengths = {"Standard": rules.track.usual_length, "Long": rules.track.long_length}
        presets = [
            create_button(f"{name}: {length}", partial(self.length.setText, str(length)))
            for name, length in lengths.items()
        ]
        self.add_field("Sections", wrap_layout(create_hbox((self.length, 1), *presets)))
        self.road_mode = self.add_field("Road", ValueComboBox(_ROAD_MODES))
        self.quiet_roads = self.add_field(
            "",
            create_checkbox("Quiet roads (−1 on each contents roll)", rules.switches.quiet_roads),
        )
        self.racers = RacerList(
            session.db,
            _COLUMNS,
            max_racers=races.MAX_RACERS,
            visible_rows=6,
            get_extras=lambda racer: {"skill": races.find_last_skill(session.db, racer)},
        )
        self.body.addWidget(self.racers, 1)
        self.racers.setFocus()

    def submit_form(self) -> None:
        event_id = self._session.campaign.execute_command(
            races.start_race,
            starters=[(racer.entry, Starter(**racer.extras)) for racer in self.racers.get_racers()],
            name=self.name.text(),
            length=parse_integer(self.length.text()),
            is_prerolled=self.road_mode.value,
            quiet_roads=self.quiet_roads.isChecked(),
        )
        self._session.show_event(event_id)
