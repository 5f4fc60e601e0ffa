"""The Death's Chase UI plugin."""

from rallymarshal_ui.framework.actions import ActionSpec, MenuSection
from rallymarshal_ui.framework.game_plugin import GameUiPlugin
lazy from rallymarshal_ui.games.deaths_chase.projector.scenes import build_scene
lazy from rallymarshal_ui.games.deaths_chase.race.new_chase import NewChaseDialog
lazy from rallymarshal_ui.games.deaths_chase.race.round_rows import build_past_stage_table
lazy from rallymarshal_ui.games.deaths_chase.race.screen import ChaseScreen

PLUGIN = GameUiPlugin(
    title="Death's Chase",
    credit="an air race by Utherwald Press, for Savage Worlds Deluxe by Pinnacle",
    load_screen=lambda: ChaseScreen,
    load_scenes=lambda: build_scene,
    load_new_event_dialog=lambda: NewChaseDialog,
    load_past_stage_table=lambda: build_past_stage_table,
    actions=(ActionSpec(MenuSection.EVENT_NEW, "New Death's Chase…", lambda: NewChaseDialog),),
)
