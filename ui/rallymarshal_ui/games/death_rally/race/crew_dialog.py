"""The dialog for a crew's injuries, and for fight outcomes that have no key binding."""

from PySide6.QtWidgets import QCheckBox, QGridLayout

from rallymarshal.campaign.roster import entrants
from rallymarshal.campaign.stages.state import load_stage_input
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.ids import CharacterId
from rallymarshal.games.death_rally.commands import fights
from rallymarshal.games.death_rally.rules import answer_keys
from rallymarshal.games.death_rally.rules.fights import FATE_CHOICE
from rallymarshal.games.death_rally.rules.result import (
    Escape,
    Fate,
    Feats,
    Kill,
    KillMethod,
    Outcome,
    StageResult,
)
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import ValueComboBox, create_label

_MAX_PEDESTRIAN_COUNT = 20
_METHODS = (
    ("A vehicle weapon", KillMethod.VEHICLE),
    ("A hand weapon, from the vehicle", KillMethod.HAND_WEAPON),
    ("A hand weapon, on foot", KillMethod.ON_FOOT),
    ("A ram", KillMethod.RAM),
)
_ESCAPES = (
    ("No", Escape.NO),
    ("Yes, with working weapons", Escape.ARMED),
    ("Yes, with nothing left to fire", Escape.UNARMED),
)


class CrewDialog(FormDialog):
    """Edits one car's outcome in fight_id. If that is None, edits only the crew's fates."""

    def __init__(self, session: CampaignSession, car: int, fight_id: str | None = None) -> None:
        stage_state = session.stage_state
        assert stage_state is not None
        result: StageResult = stage_state.result
        if not any(
            answer_keys.get_fate_key(seat) in stage_state.context.questions
            for seat in result.crews[car]
        ):
            raise ValidationError(
                "Injuries are entered for a car that started, once the hazards are rolled."
            )
        entrant_infos = entrants.get_entrant_infos(session.db, stage_state.event.id)
        super().__init__(
            session.window,
            entrant_infos[car].name,
            ok_text="Apply",
            width=880 if fight_id else 420,
        )
        self._session, self._stage_id, self._car, self._fight_id = (
            session,
            stage_state.stage.id,
            car,
            fight_id,
        )
        self._outcome = outcome = (
            fights.get_entered_outcome(session.db, stage_state.stage.id, fight_id, car)
            if fight_id
            else Outcome()
        )
        crew = result.crews[car]
        max_votes = load_stage_input(session.db, stage_state.stage).rules.prestige.max_votes
        self.fates: dict[CharacterId, ValueComboBox[Fate]] = {}
        self.feats: dict[
            CharacterId,
            tuple[QCheckBox, QCheckBox, ValueComboBox[int], ValueComboBox[int], ValueComboBox[int]],
        ] = {}
        layout = QGridLayout()
        layout.setHorizontalSpacing(14)
        titles = (
            "Crew",
            "Fate",
            "At a weapon",
            "Fought on foot",
            "First aid",
            "Player vote",
            "Pedestrians out",
        )
        for index, title in enumerate(titles if fight_id else titles[:2]):
            layout.addWidget(create_label(title, "caption"), 0, index)
            layout.setColumnMinimumWidth(index, theme.scale_pixels(92))
        for row_index, seat in enumerate(crew, 1):
            fates = [(option.label, option.value) for option in FATE_CHOICE.get_options()]
            self.fates[seat] = ValueComboBox(fates, result.fates.get(seat))
            self.fates[seat].setMinimumContentsLength(15)
            self.fates[seat].setAccessibleName(f"{result.people[seat]}: Fate")
            name = create_label(result.people[seat])
            name.setFixedWidth(theme.scale_pixels(140))
            layout.addWidget(name, row_index, 0)
            layout.addWidget(self.fates[seat], row_index, 1)
            if fight_id:
                seat_feats = outcome.feats.get(seat, Feats())
                armed, on_foot = QCheckBox(), QCheckBox()
                armed.setChecked(seat == crew[-1] if seat_feats.armed is None else seat_feats.armed)
                on_foot.setChecked(seat_feats.hand_weapons)
                aid = ValueComboBox([(str(n), n) for n in range(6)], seat_feats.first_aid)
                votes = ValueComboBox(
                    [(f"+{n}", n) for n in range(max_votes + 1)], seat_feats.votes
                )
                pedestrian_count = seat_feats.pedestrian_count
                counts = range(max(pedestrian_count, _MAX_PEDESTRIAN_COUNT) + 1)
                pedestrians = ValueComboBox([(str(n), n) for n in counts], pedestrian_count)
                pedestrians.setToolTip("Enemies on foot that this character put out while on foot")
                self.feats[seat] = armed, on_foot, aid, votes, pedestrians
                for index, widget in enumerate(self.feats[seat], 2):
                    widget.setAccessibleName(f"{result.people[seat]}: {titles[index]}")
                    layout.addWidget(widget, row_index, index)
        self.body.insertLayout(0, layout)
        if fight_id:
            self.escape = self.add_field("Got away", ValueComboBox(_ESCAPES, outcome.got_away))
            self.abandoned = self.add_field("", QCheckBox("Abandoned while it could move and fire"))
            self.abandoned.setChecked(outcome.abandoned)
            self.shooters: list[ValueComboBox[CharacterId | None]] = []
            self.methods: list[ValueComboBox[KillMethod]] = []
            options = [*((f"By {result.people[s]}", s) for s in crew), ("No kill", None)]
            for kill in outcome.kills:
                victim = entrant_infos[kill.victim].name if kill.victim else "an enemy"
                shooter = ValueComboBox[CharacterId | None](options, kill.shooter_id or crew[-1])
                self.shooters.append(self.add_field(f"Kill of {victim}", shooter))
                self.methods.append(
                    self.add_field("Made with", ValueComboBox(_METHODS, kill.method))
                )

    def submit_form(self) -> None:
        try:
            self._record_outcome()
        except ValidationError as error:  # The message may reveal a private wound count.
            raise (
                ValidationError("Invalid entry. Show referee view for details.")
                if self._session.is_privacy_mode
                else error
            ) from None

    def _record_outcome(self) -> None:
        execute, fates = (
            self._session.campaign.execute_command,
            {seat: combo_box.value for seat, combo_box in self.fates.items()},
        )
        if not self._fight_id:
            execute(fights.set_fates, stage_id=self._stage_id, fates=fates)
            return
        kills = zip(self._outcome.kills, self.shooters, self.methods, strict=True)
        execute(
            fights.update_outcome_and_fates,
            stage_id=self._stage_id,
            fight_id=self._fight_id,
            car=self._car,
            fates=fates,
            got_away=self.escape.value,
            abandoned=self.abandoned.isChecked(),
            kills=tuple(
                Kill(kill.victim, shooter.value, method.value)
                for kill, shooter, method in kills
                if shooter.value
            ),
            feats={
                seat: Feats(
                    armed.isChecked(),
                    on_foot.isChecked(),
                    aid.value,
                    votes.value,
                    pedestrians.value,
                )
                for seat, (armed, on_foot, aid, votes, pedestrians) in self.feats.items()
            },
        )
