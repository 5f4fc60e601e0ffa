"""The Death Race UI plugin."""

from rallymarshal_ui.framework.actions import ActionSpec, MenuSection
from rallymarshal_ui.framework.game_plugin import DockSpec, GameUiPlugin
lazy from rallymarshal_ui.games.death_race.projector.scenes import build_scene
lazy from rallymarshal_ui.games.death_race.race.docks import DicePanel, RoadPanel, ScoresPanel
lazy from rallymarshal_ui.games.death_race.race.new_race import NewRaceDialog
lazy from rallymarshal_ui.games.death_race.race.score_rows import build_past_stage_table
lazy from rallymarshal_ui.games.death_race.race.screen import DeathRaceScreen

PLUGIN = GameUiPlugin(
    title="Death Race",
    credit="a fan scenario for Dark Future by Games Workshop",
    load_screen=lambda: DeathRaceScreen,
    load_scenes=lambda: build_scene,
    load_new_event_dialog=lambda: NewRaceDialog,
    load_past_stage_table=lambda: build_past_stage_table,
    docks=(
        DockSpec("dice", "Dice", lambda: DicePanel, "bottom right"),
        DockSpec("road", "Road", lambda: RoadPanel, "top right"),
        DockSpec("scores", "Scores", lambda: ScoresPanel, "top right"),
    ),
    actions=(ActionSpec(MenuSection.EVENT_NEW, "New Death Race…", lambda: NewRaceDialog),),
)
