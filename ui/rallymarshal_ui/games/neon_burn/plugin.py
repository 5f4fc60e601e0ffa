"""The Neon Burn UI plugin."""

from rallymarshal_ui.framework.actions import ActionSpec, MenuSection, is_stage_open
from rallymarshal_ui.framework.game_plugin import DockSpec, GameUiPlugin
from rallymarshal_ui.framework.session import CampaignSession
lazy from rallymarshal_ui.games.neon_burn.projector.scenes import build_scene
lazy from rallymarshal_ui.games.neon_burn.race.adjust_dialog import AdjustDialog
lazy from rallymarshal_ui.games.neon_burn.race.docks import KitPanel, OddsPanel, TrackPanel
lazy from rallymarshal_ui.games.neon_burn.race.new_race import NewRaceDialog
lazy from rallymarshal_ui.games.neon_burn.race.screen import BurnScreen
lazy from rallymarshal_ui.games.neon_burn.race.segment_rows import build_past_stage_table
lazy from rallymarshal_ui.games.neon_burn.race.track_editor import TrackDialog


def _is_segment_open(session: CampaignSession) -> bool:
    event = session.current_event
    return event is not None and event.game == "neon-burn" and is_stage_open(session)


PLUGIN = GameUiPlugin(
    title="Neon Burn",
    credit="a design from the Powerframe blog (2013)",
    load_screen=lambda: BurnScreen,
    load_scenes=lambda: build_scene,
    load_new_event_dialog=lambda: NewRaceDialog,
    load_past_stage_table=lambda: build_past_stage_table,
    docks=(
        DockSpec("track", "Track", lambda: TrackPanel, "bottom right"),
        DockSpec("kit", "Kit", lambda: KitPanel, "top right"),
        DockSpec("odds", "Odds", lambda: OddsPanel, "top right"),
    ),
    actions=(
        ActionSpec(MenuSection.EVENT_NEW, "New Neon Burn race…", lambda: NewRaceDialog),
        ActionSpec(MenuSection.EVENT_NEW, "Neon Burn tracks…", lambda: TrackDialog),
        ActionSpec(
            MenuSection.EVENT_STAGE,
            "Adjust racer resources…",
            lambda: AdjustDialog,
            is_enabled=_is_segment_open,
        ),
    ),
)
