"""The dialog that starts a Neon Burn race."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox

from rallymarshal.campaign.events.eligibility import RacerId
from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core.answer_types import IntegerAnswer
from rallymarshal.core.errors import UserError
from rallymarshal.core.text import format_count
from rallymarshal.games.neon_burn.commands import kits, races, tracks
from rallymarshal.games.neon_burn.rules.setup import Kit, RaceType, TrafficOptions
from rallymarshal.games.neon_burn.rules.tables import MAX_DICE, Rules, Track, Weapon
from rallymarshal.storage.rows import Event
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.games.neon_burn.race.formatting import KIND_DESCRIPTIONS, format_effect
from rallymarshal_ui.games.neon_burn.race.kit_dialogs import (
    create_tricks_field,
    create_weapons_field,
)
from rallymarshal_ui.games.neon_burn.race.track_editor import TrackDialog
from rallymarshal_ui.pages.race.racers import ExtraColumn, RacerList
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import FormDialog, parse_optional
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_button,
    create_checkbox,
    create_hbox,
    create_label,
    create_line_edit,
    wrap_layout,
)

_POOL_SIZE = IntegerAnswer(1, MAX_DICE)


class NewRaceDialog(FormDialog):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session.window, "New Neon Burn race", ok_text="Start", width=960)
        self._session, self._roll_count = session, 0
        self._rules = rules = get_active_rules(session.db, Rules)
        self.name = self.add_field("Name", create_line_edit())
        self.track = ValueComboBox[str | None]()
        self.track.setAccessibleName("Track")
        self.roll_button = create_button("Reroll", self._roll_track)
        self.edit_button = create_button("Edit…", self._edit_track)
        self.add_field(
            "Track", wrap_layout(create_hbox((self.track, 1), self.roll_button, self.edit_button))
        )
        self.track_summary = self.add_field("", create_label(role="muted"))
        self.kind = ValueComboBox([(kind.capitalize(), kind) for kind in RaceType])
        self.kind.setAccessibleName("Race type")
        self.kind.setMinimumWidth(theme.scale_pixels(160))
        self.kind_description = create_label(role="muted")
        self.traffic = [
            QCheckBox(text) for text in ("Traffic pool", "Raises Difficulty", "Varies Difficulty")
        ]
        self.traffic[0].setChecked(True)
        self.add_field(
            "Race type",
            wrap_layout(
                create_hbox(self.kind, *self.traffic, (self.kind_description, 1), spacing=12)
            ),
        )
        self.include_field = create_checkbox("Include the Field", True)
        self.field_dice = create_line_edit(placeholder=str(rules.field.dice))
        self.field_dice.setAccessibleName("Field dice")
        self.field_dice.setFixedWidth(theme.scale_pixels(48))
        weapons = [(f"Armed with {w.name}", (w,)) for w in rules.weapons.values()]
        self.field_weapon = ValueComboBox[tuple[Weapon, ...]]([("Unarmed", ()), *weapons])
        self.field_weapon.setAccessibleName("Field weapon")
        self.field_weapon.setMinimumWidth(theme.scale_pixels(220))
        parts = (
            self.include_field,
            create_label("Dice", "muted"),
            self.field_dice,
            self.field_weapon,
            STRETCH,
        )
        self.add_field("Field", wrap_layout(create_hbox(*parts, spacing=12)))
        for field_option in (self.field_dice, self.field_weapon):
            self.include_field.toggled.connect(field_option.setEnabled)
        self.racers = RacerList(
            session.db,
            self._build_columns(),
            max_racers=races.MAX_RACERS,
            visible_rows=6,
            get_extras=self._get_last_kit_values,
        )
        self.body.addWidget(self.racers, 1)
        legend = "Vehicle stats: as in Speed 3, Lift 2. Weapons fire only in the combat league."
        self.body.addWidget(create_label(legend, "muted", wrap=True))
        self.track.currentIndexChanged.connect(self._show_track)
        self.kind.currentIndexChanged.connect(self._show_kind)
        self.kind.currentIndexChanged.connect(self._restore_weapons)
        self.racers.line_up_loading.connect(self._select_race_type)
        self._populate_tracks()
        self._show_kind()
        self.racers.setFocus()

    def submit_form(self) -> None:
        kind = self.kind.value
        entries = [
            (racer.entry, self._build_kit(racer.extras)) for racer in self.racers.get_racers()
        ]
        races.validate_weapons(kind, (kit for _, kit in entries))
        event_id = self._session.campaign.execute_command(
            races.start_race,
            track=self._get_selected_track(),
            starters=entries,
            kind=kind,
            name=self.name.text().strip(),
            field=self._build_field_kit() if self.include_field.isChecked() else None,
            street=TrafficOptions(*(checkbox.isChecked() for checkbox in self.traffic)),
        )
        self._session.show_event(event_id)

    def _build_columns(self) -> list[ExtraColumn]:
        rules = self._rules
        stats = "As in Speed 3, Lift 2. Naming Fuel, Integrity or Focus sets its start value."
        return [
            ExtraColumn("dice", "Dice", rules.racer.dice, parse=_POOL_SIZE.parse_text, width=44),
            ExtraColumn("stats", "Vehicle stats", parse=kits.parse_stats, width=140, tooltip=stats),
            ExtraColumn(
                "tricks", "Tricks", create_field=partial(create_tricks_field, rules), width=150
            ),
            ExtraColumn(
                "weapons", "Weapons", create_field=partial(create_weapons_field, rules), width=150
            ),
        ]

    def _build_kit(self, extras: Mapping[str, Any]) -> Kit:
        dice = None if extras["dice"] == self._rules.racer.dice else extras["dice"]
        return Kit(dice, extras["stats"] or {}, extras["weapons"] or (), extras["tricks"] or ())

    def _build_field_kit(self) -> Kit:
        dice = parse_optional(self.field_dice, _POOL_SIZE.parse_text)
        return Kit(
            dice, weapons=self.field_weapon.value if self.kind.value is RaceType.COMBAT else ()
        )

    def _get_last_kit_values(self, racer: RacerId) -> dict[str, object]:
        kit = races.find_last_kit(self._session.db, racer)
        values = {"dice": kit.dice, "stats": kits.format_stats(kit.stats), "tricks": kit.tricks}
        is_combat = self.kind.value is RaceType.COMBAT
        weapons = races.find_last_weapons(self._session.db, racer) if is_combat else ()
        return {**values, "weapons": weapons}

    def _restore_weapons(self) -> None:
        """Give each unarmed racer their last weapons once the race type allows them."""
        if self.kind.value is RaceType.COMBAT:
            self.racers.fill_empty_form("weapons")

    def _select_race_type(self, event: Event) -> None:
        self.kind.set_value(races.load_race_terms(event).kind)

    def _get_saved_tracks(self) -> dict[str, Track]:
        return get_active_rules(self._session.db, Rules).tracks

    def _get_selected_track(self) -> Track:
        saved_track = self._get_saved_tracks().get(self.track.value or "")
        return saved_track or tracks.roll_track(self._session.db, self._roll_count)

    def _populate_tracks(self, selected_id: str | None = None) -> None:
        options = [(track.name, track_id) for track_id, track in self._get_saved_tracks().items()]
        with QSignalBlocker(self.track):
            self.track.set_options([("Random track", None), *options], selected_id)
        self._show_track()

    def _show_track(self) -> None:
        track = self._get_selected_track()
        self.name.setPlaceholderText(track.name)
        self.roll_button.setEnabled(self.track.value is None)
        parts = [
            f"{format_count(track.laps, 'lap')} of {format_count(len(track.segments), 'Segment')}"
        ]
        if not self._session.is_privacy_mode:
            parts.append("Difficulty " + " ".join(str(s.difficulty) for s in track.segments))
            parts.append("Width " + " ".join(str(s.width) for s in track.segments))
            parts.append(format_effect(track.environment))
        self.track_summary.setText("  ·  ".join(filter(None, parts)))

    def _show_kind(self) -> None:
        kind = self.kind.value
        self.kind_description.setText("" if kind is RaceType.STREET else KIND_DESCRIPTIONS[kind])
        self.field_weapon.setVisible(kind is RaceType.COMBAT)
        for checkbox in self.traffic:
            checkbox.setVisible(kind is RaceType.STREET)

    def _roll_track(self) -> None:
        self._roll_count += 1
        self._show_track()

    def _edit_track(self) -> None:
        try:
            editor = TrackDialog(self._session, self.track.value, self._get_selected_track())
        except UserError as error:
            self.show_error(error)
            return
        editor.setParent(self, editor.windowFlags())
        editor.saved.connect(self._populate_tracks)
        editor.open()
