"""The UI plugin of a tracked Car Wars fight."""

from rallymarshal_ui.framework.game_plugin import DockSpec, GameUiPlugin
lazy from rallymarshal_ui.games.death_rally.combat.duel_dialogs import NewDuelDialog
lazy from rallymarshal_ui.games.death_rally.combat.log_panel import (
    FightLogPanel,
    build_past_turn_table,
)
lazy from rallymarshal_ui.games.death_rally.combat.screen import TrackerScreen
lazy from rallymarshal_ui.games.death_rally.combat.sheet_panel import SheetPanel
lazy from rallymarshal_ui.games.death_rally.projector.fight_playlist import build_fight_playlist

PLUGIN = GameUiPlugin(
    title="Car Wars fight",
    credit="by Steve Jackson Games",
    load_screen=lambda: TrackerScreen,
    load_scenes=lambda: build_fight_playlist,
    load_new_event_dialog=lambda: NewDuelDialog,
    load_past_stage_table=lambda: build_past_turn_table,
    docks=(
        DockSpec("sheet", "Record sheet", lambda: SheetPanel, "top right", height=380),
        DockSpec("fight-log", "Fight log", lambda: FightLogPanel, "bottom right", height=300),
    ),
    excluded_dock_ids=("standings", "charts", "log", "pending"),
    help_page="combat",
)
