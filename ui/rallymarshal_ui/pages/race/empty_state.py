"""The content of the race page while the campaign has no event."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent

from rallymarshal.campaign.roster import teams
from rallymarshal.core.text import format_count, join_names
from rallymarshal.storage.rows import Team
from rallymarshal_ui.framework.command_bar import KeyBinding
from rallymarshal_ui.framework.panel import Panel
from rallymarshal_ui.framework.registry import UI_PLUGINS, get_roster_spec, get_ui_plugin
from rallymarshal_ui.framework.session import CampaignSession
from rallymarshal_ui.widgets.centered_column import CenteredColumn
from rallymarshal_ui.widgets.factories import (
    STRETCH,
    create_button,
    create_hbox,
    create_label,
    create_vbox,
    set_style_role,
    wrap_layout,
)
from rallymarshal_ui.widgets.keyboard import format_shortcuts, get_key_name

_MIN_TEAM_COUNT = 2


class EmptyState(Panel):
    def __init__(self, session: CampaignSession) -> None:
        super().__init__(session)
        self.setAccessibleName("Getting started")
        self.teams_label = create_label(role="muted", wrap=True)
        add_button = create_button("Add team…", self._add_team)
        generate_button = create_button(
            "Generate team", lambda: get_roster_spec().load_team_generator()(session)
        )
        start_buttons = [
            create_button(f"{get_ui_plugin(game).title}…", partial(self._start_event, game))
            for game in UI_PLUGINS
        ]
        self.vehicles_label = create_label(role="muted", wrap=True)
        self._vehicle_page_text = f"Open {get_roster_spec().vehicle_page.title}"
        vehicles_button = create_button(self._vehicle_page_text, self._open_vehicle_page)
        self._step_buttons = add_button, vehicles_button, start_buttons[0]
        roster_title = next(plugin.title for plugin in UI_PLUGINS.values() if plugin.roster)
        race_text = f"{roster_title} needs teams. The other games can also be raced as one-offs."
        cards = [
            create_vbox(
                create_label("1  Add teams", "title"),
                self.teams_label,
                create_hbox(add_button, generate_button, STRETCH),
            ),
            create_vbox(
                create_label("2  Add vehicles", "title"),
                self.vehicles_label,
                create_hbox(vehicles_button, STRETCH),
            ),
            create_vbox(
                create_label("3  Start a race", "title"),
                create_label(race_text, "muted", wrap=True),
                create_hbox(*start_buttons, STRETCH),
            ),
        ]
        for card in cards:
            card.setContentsMargins(22, 20, 22, 22)
            card.setSpacing(12)
        content = wrap_layout(
            create_vbox(*(wrap_layout(card, "card") for card in cards), spacing=12)
        )
        self.setLayout(create_vbox(CenteredColumn(content, 680)))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def is_applicable(self) -> bool:
        return self.session.event_id is None

    def refresh_view(self) -> None:
        names = [team.name for team in teams.get_active_teams(self.session.db)]
        empty_text = "A team needs only a name. You can add the rest later."
        self.teams_label.setText(
            f"{format_count(len(names), 'team')}: {join_names(names)}" if names else empty_text
        )
        self.vehicles_label.setText(self._format_vehicles_text(bool(names)))
        step_index = self._get_step_index()
        for index, button in enumerate(self._step_buttons):
            set_style_role(button, "primary" if index == step_index else "")
        self.session.command_bar.show_prompt(key_bindings=self._get_key_bindings())

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.invalidate_view()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.is_applicable() and not event.spontaneous():
            self.session.command_bar.show_prompt()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if get_key_name(event) == "Enter":
            self._get_key_bindings()[0].callback()
        else:
            event.ignore()

    def _list_teams_without_vehicles(self) -> list[Team]:
        db = self.session.db
        return [t for t in teams.get_active_teams(db) if not teams.get_team_vehicles(db, t.id)]

    def _format_vehicles_text(self, has_teams: bool) -> str:
        hint = format_shortcuts(get_roster_spec().vehicle_hint)
        if names := [team.name for team in self._list_teams_without_vehicles()]:
            return f"No vehicle yet: {join_names(names)}.\n{hint}"
        return "Every team has a vehicle." if has_teams else hint

    def _get_step_index(self) -> int:
        """Return the index of the card whose action Enter triggers."""
        team_count = len(teams.get_active_teams(self.session.db))
        if team_count < _MIN_TEAM_COUNT:
            return 0
        return 1 if team_count - len(self._list_teams_without_vehicles()) < _MIN_TEAM_COUNT else 2

    def _get_key_bindings(self) -> list[KeyBinding]:
        game, plugin = next(iter(UI_PLUGINS.items()))
        enter_bindings = (
            KeyBinding("Enter", "Add team", self._add_team),
            KeyBinding("Enter", self._vehicle_page_text, self._open_vehicle_page),
            KeyBinding("Enter", f"Start a {plugin.title}", partial(self._start_event, game)),
        )
        if step_index := self._get_step_index():
            return [enter_bindings[step_index], KeyBinding("Ctrl+T", "Add team", self._add_team)]
        return [enter_bindings[0]]

    def _add_team(self) -> None:
        self.session.open_dialog(get_roster_spec().load_add_team_dialog())

    def _open_vehicle_page(self) -> None:
        if pending_teams := self._list_teams_without_vehicles():
            self.session.selected_team_id = pending_teams[0].id
        self.session.page_requested.emit(get_roster_spec().vehicle_page.id)

    def _start_event(self, game: str) -> None:
        self.session.open_dialog(get_ui_plugin(game).load_new_event_dialog())
