"""The dialog that edits, generates, saves and removes tracks."""

from collections.abc import Callable

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from rallymarshal.campaign.rules.versions import get_active_rules
from rallymarshal.core.answer_types import IntegerAnswer
from rallymarshal.core.errors import ValidationError
from rallymarshal.core.text import MAX_NAME_LENGTH, clean_name, format_count
from rallymarshal.games.neon_burn.commands import tracks
from rallymarshal.games.neon_burn.rules.tables import (
    MAX_DIFFICULTY,
    MAX_LAPS,
    MAX_RULE_LENGTH,
    MAX_SEGMENTS,
    MAX_WIDTH,
    Rules,
    Segment,
    SpecialRule,
    Track,
)
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.models.text import format_tooltip
from rallymarshal_ui.theme import theme
from rallymarshal_ui.widgets.dialog import FormDialog
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_line_edit,
    create_scroll_area,
    create_vbox,
    wrap_layout,
)

_NUMBER_WIDTH, _FIELD_WIDTH, _BUTTON_WIDTH, _GAP = 22, 72, 28, 6
_MODIFIER_TITLES = {
    "± Diff.": "Change to Difficulty",
    "± Width": "Change to Width",
    "± Dice": "Change to pools",
}
_DEFAULT_TRACK = Track("New track", (Segment(2, 3),) * 4, 2)


class _IntegerField(QLineEdit):
    def __init__(self, title: str, answer_type: IntegerAnswer, placeholder: str = "") -> None:
        super().__init__()
        self._answer_type = answer_type
        self.setAccessibleName(title)
        self.setPlaceholderText(placeholder)
        self.setToolTip(format_tooltip(f"{title}: {answer_type.get_input_hint()}"))
        self.setFixedWidth(theme.scale_pixels(_FIELD_WIDTH))

    def read_value(self, location: str) -> int:
        try:
            if not self.text().strip() and self._answer_type.minimum < 0:
                return 0
            return self._answer_type.parse_text(self.text())
        except ValidationError as error:
            self.setFocus()
            raise ValidationError(f"{location}, {self.accessibleName()}: {error}") from error


def _create_text_field(placeholder: str, max_length: int) -> QLineEdit:
    field = create_line_edit(placeholder=placeholder)
    field.setMaxLength(max_length)
    return field


class _RuleFields:
    def __init__(self, placeholder: str, *, has_header: bool = False) -> None:
        self.text = _create_text_field(placeholder, MAX_RULE_LENGTH)
        self.modifiers = [
            _IntegerField(title, IntegerAnswer(-10, 10), "" if has_header else short_title)
            for short_title, title in _MODIFIER_TITLES.items()
        ]

    def set_rule(self, rule: SpecialRule) -> None:
        self.text.setText(rule.text)
        for field, modifier in zip(
            self.modifiers, (rule.difficulty, rule.width, rule.dice), strict=True
        ):
            field.setText(f"{modifier:+}" if modifier else "")

    def read_rule(self, location: str) -> SpecialRule:
        return SpecialRule(
            self.text.text().strip(), *(field.read_value(location) for field in self.modifiers)
        )


class SegmentEditor(QWidget):
    def __init__(self, segment: Segment) -> None:
        super().__init__()
        self.number = create_label(role="muted")
        self.number.setFixedWidth(theme.scale_pixels(_NUMBER_WIDTH))
        self.name = _create_text_field("Name", MAX_NAME_LENGTH)
        self.difficulty = _IntegerField("Difficulty", IntegerAnswer(0, MAX_DIFFICULTY))
        self.track_width = _IntegerField("Width", IntegerAnswer(1, MAX_WIDTH))
        self.rule = _RuleFields("Special rule", has_header=True)
        self.up_button, self.remove_button = (
            create_button("↑", role="quiet"),
            create_button("×", role="quiet"),
        )
        for tool_button, name in (
            (self.up_button, "Move Segment up"),
            (self.remove_button, "Remove Segment"),
        ):
            tool_button.setFixedWidth(theme.scale_pixels(_BUTTON_WIDTH))
            tool_button.setAccessibleName(name)
            tool_button.setToolTip(format_tooltip(name))
        self.tab_stops: list[QWidget] = [
            self.name,
            self.difficulty,
            self.track_width,
            self.rule.text,
        ]
        self.tab_stops += [*self.rule.modifiers, self.up_button, self.remove_button]
        stretch_fields = (self.name, self.rule.text)
        self.setLayout(
            create_hbox(
                self.number, *((s, int(s in stretch_fields)) for s in self.tab_stops), spacing=_GAP
            )
        )
        self.name.setText(segment.name)
        self.difficulty.setText(str(segment.difficulty))
        self.track_width.setText(str(segment.width))
        self.rule.set_rule(segment.special)

    def read_segment(self) -> Segment:
        location = f"Segment {self.number.text()}"
        numbers = self.difficulty.read_value(location), self.track_width.read_value(location)
        return Segment(*numbers, " ".join(self.name.text().split()), self.rule.read_rule(location))


class TrackDialog(FormDialog):
    saved = Signal(str)

    def __init__(
        self, session: CampaignSession, track_id: str | None = None, draft: Track | None = None
    ) -> None:
        if session.is_privacy_mode:
            raise ValidationError("Tracks can't be edited in privacy mode.")
        super().__init__(session.window, "Neon Burn tracks", ok_text="Save", width=900)
        self._session, self._roll_count = session, 0
        self.segment_editors: list[SegmentEditor] = []
        self.track_selector = ValueComboBox[str | None]()
        self.track_selector.setAccessibleName("Track")
        self.delete_button = create_button("Remove", self._delete_track)
        roll_button = create_button("Roll random track", self._roll_track)
        self.add_field(
            "Track",
            wrap_layout(create_hbox((self.track_selector, 1), roll_button, self.delete_button)),
        )
        self.name = _create_text_field("Name", MAX_NAME_LENGTH)
        self.laps = _IntegerField("Laps", IntegerAnswer(1, MAX_LAPS))
        self.add_field(
            "Name",
            wrap_layout(create_hbox((self.name, 1), create_label("Laps", "muted"), self.laps)),
        )
        self.environment = _RuleFields("Optional rule for the whole race")
        fields = create_hbox((self.environment.text, 1), *self.environment.modifiers, spacing=_GAP)
        self.add_field("Environment", wrap_layout(fields))
        self._segment_layout = create_vbox(spacing=4)
        self._scroll_area = create_scroll_area(
            wrap_layout(create_vbox(self._segment_layout, STRETCH, spacing=0))
        )
        self._scroll_area.setMinimumHeight(theme.scale_pixels(8 * 34))
        self.add_button = create_button("Add Segment", self._add_default_segment, "small")
        self.length_label = create_label(role="muted")
        footer = create_hbox(self.add_button, STRETCH, self.length_label)
        self.body.addLayout(
            create_vbox(self._create_header(), (self._scroll_area, 1), footer, spacing=4), 1
        )
        self.laps.textChanged.connect(self._renumber_segments)
        self.track_selector.activated.connect(self._load_track)
        self._populate_tracks(track_id)
        if draft:
            self._show_track(draft)

    def submit_form(self) -> None:
        name = clean_name(self.name.text(), "track")
        laps = self.laps.read_value("The track")
        environment = self.environment.read_rule("The environment")
        track = Track(
            name, tuple(editor.read_segment() for editor in self.segment_editors), laps, environment
        )
        execute_command = self._session.campaign.execute_command
        self.saved.emit(
            execute_command(tracks.save_track, track=track, track_id=self.track_selector.value)
        )
        self._session.show_message(f"Saved the track {name}", "good")

    def _create_header(self) -> QWidget:
        heading = create_hbox(spacing=_GAP)
        for title in ("Segment", "Difficulty", "Width", "Special rule", *_MODIFIER_TITLES):
            caption = create_label(title, "caption")
            if is_fixed_width := title not in ("Segment", "Special rule"):
                caption.setFixedWidth(theme.scale_pixels(_FIELD_WIDTH))
            else:
                caption.setMinimumWidth(1)
            heading.addWidget(caption, int(not is_fixed_width))
        heading.setContentsMargins(
            theme.scale_pixels(_NUMBER_WIDTH) + _GAP,
            0,
            2 * (theme.scale_pixels(_BUTTON_WIDTH) + _GAP),
            0,
        )
        return wrap_layout(heading)

    def _get_saved_tracks(self) -> dict[str, Track]:
        return get_active_rules(self._session.db, Rules).tracks

    def _populate_tracks(self, selected_id: str | None) -> None:
        options = [(track.name, track_id) for track_id, track in self._get_saved_tracks().items()]
        self.track_selector.set_options([("New track", None), *options], selected_id)
        self._load_track()

    def _load_track(self) -> None:
        self._show_track(
            self._get_saved_tracks().get(self.track_selector.value or "", _DEFAULT_TRACK)
        )

    def _roll_track(self) -> None:
        self._roll_count += 1
        self.track_selector.set_value(None)
        self._show_track(tracks.roll_track(self._session.db, self._roll_count))

    def _delete_track(self) -> None:
        track_id = self.track_selector.value
        if track_id and self._session.run_command(tracks.remove_track, track_id=track_id):
            self._populate_tracks(track_id)
            self.saved.emit(track_id)

    def _show_track(self, track: Track) -> None:
        self.delete_button.setEnabled(
            tracks.is_custom_track(self._session.db, self.track_selector.value)
        )
        self.name.setText(track.name)
        self.environment.set_rule(track.environment)
        for editor in list(self.segment_editors):
            self._remove_segment(editor)
        for segment in track.segments:
            self._add_segment(segment)
        self.laps.setText(str(track.laps))
        self._renumber_segments()

    def _add_segment(self, segment: Segment) -> SegmentEditor:
        editor = SegmentEditor(segment)
        self.segment_editors.append(editor)
        self._segment_layout.addWidget(editor)
        editor.up_button.clicked.connect(self._wrap_with_renumbering(self._move_segment_up, editor))
        editor.remove_button.clicked.connect(
            self._wrap_with_renumbering(self._remove_segment, editor)
        )
        return editor

    def _wrap_with_renumbering(
        self, change: Callable[[SegmentEditor], None], editor: SegmentEditor
    ) -> Callable[[], None]:
        def apply_change() -> None:
            change(editor)
            self._renumber_segments()

        return apply_change

    def _add_default_segment(self) -> None:
        editor = self._add_segment(_DEFAULT_TRACK.segments[0])
        self._renumber_segments()
        editor.show()
        editor.name.setFocus()
        # Deferred, because the new editor has no geometry until the layout has run.
        QTimer.singleShot(0, editor, lambda: self._scroll_area.ensureWidgetVisible(editor))

    def _move_segment_up(self, editor: SegmentEditor) -> None:
        index = self.segment_editors.index(editor)
        self.segment_editors.insert(index - 1, self.segment_editors.pop(index))
        self._segment_layout.removeWidget(editor)
        self._segment_layout.insertWidget(index - 1, editor)

    def _remove_segment(self, editor: SegmentEditor) -> None:
        self.segment_editors.remove(editor)
        self._segment_layout.removeWidget(editor)
        editor.hide()
        editor.deleteLater()

    def _renumber_segments(self) -> None:
        for number, editor in enumerate(self.segment_editors, 1):
            editor.number.setText(str(number))
            editor.up_button.setEnabled(number > 1)
            editor.remove_button.setEnabled(len(self.segment_editors) > 1)
        tab_stops = (tab_stop for editor in self.segment_editors for tab_stop in editor.tab_stops)
        self.set_tab_order(self.environment.modifiers[-1], *tab_stops)
        self.add_button.setEnabled(len(self.segment_editors) < MAX_SEGMENTS)
        laps = self.laps.text().strip()
        total = len(self.segment_editors) * (int(laps) if laps.isdecimal() and len(laps) < 4 else 1)
        self.length_label.setText(f"A race of {format_count(total, 'Segment')}. Most have 6 to 12.")
