"""The Death Rally UI plugin."""

from rallymarshal.storage.rows import EventState
from rallymarshal_ui.framework.actions import ActionSpec, MenuSection, PageSpec, is_stage_open
from rallymarshal_ui.framework.game_plugin import (
    DockSpec,
    GameUiPlugin,
    RosterSpec,
    TableActionSpec,
)
from rallymarshal_ui.framework.session import CampaignSession
lazy from rallymarshal.games.death_rally.analysis.demo import create_demo_campaign
lazy from rallymarshal.games.death_rally.analysis.hazard_odds import get_roll_distribution
lazy from rallymarshal.games.death_rally.commands.fights import get_tracked_results
lazy from rallymarshal.games.death_rally.rules.accounts import get_kills_account
lazy from rallymarshal_ui.games.death_rally.analysis.forecast_table import ForecastPanel
lazy from rallymarshal_ui.games.death_rally.analysis.forecaster import Forecaster
lazy from rallymarshal_ui.games.death_rally.analysis.page import ForecastPage
lazy from rallymarshal_ui.games.death_rally.analysis.risk_table import RiskTablePanel
lazy from rallymarshal_ui.games.death_rally.analysis.rivals import generate_referee_team
lazy from rallymarshal_ui.games.death_rally.analysis.what_if import WhatIfDialog
lazy from rallymarshal_ui.games.death_rally.combat.duel_dialogs import (
    NewDuelDialog,
    ResumeFightDialog,
)
lazy from rallymarshal_ui.games.death_rally.designer.page import DesignerPage
lazy from rallymarshal_ui.games.death_rally.paddock.balances import (
    AdjustDialog,
    OpeningBalancesDialog,
)
lazy from rallymarshal_ui.games.death_rally.paddock.crew import CrewTab
lazy from rallymarshal_ui.games.death_rally.paddock.crew_dialogs import (
    create_death_dialog,
    create_revert_death_dialog,
)
lazy from rallymarshal_ui.games.death_rally.paddock.garage import GarageTab
lazy from rallymarshal_ui.games.death_rally.paddock.ledger_tab import LedgerTab
lazy from rallymarshal_ui.games.death_rally.paddock.pit import PitTab
lazy from rallymarshal_ui.games.death_rally.paddock.quick_entry import (
    QuickEntryDialog,
    generate_team,
)
lazy from rallymarshal_ui.games.death_rally.paddock.team_status import (
    format_team_status,
    get_liability_accounts,
)
lazy from rallymarshal_ui.games.death_rally.pending_items import handle_pending_item
lazy from rallymarshal_ui.games.death_rally.projector.playlist import build_scene
lazy from rallymarshal_ui.games.death_rally.race.awards import AwardsPanel
lazy from rallymarshal_ui.games.death_rally.race.car_dialogs import (
    AdjustTimeDialog,
    BreakTieDialog,
    ReinstateDialog,
    SeatsDialog,
    WithdrawDialog,
)
lazy from rallymarshal_ui.games.death_rally.race.encounter_card import EncounterPanel
lazy from rallymarshal_ui.games.death_rally.race.encounter_dialog import EncounterDialog
lazy from rallymarshal_ui.games.death_rally.race.encounter_table import set_encounter_table
lazy from rallymarshal_ui.games.death_rally.race.event_editor import EventEditor
lazy from rallymarshal_ui.games.death_rally.race.new_rally import NewRallyDialog
lazy from rallymarshal_ui.games.death_rally.race.past_stage import (
    build_past_stage_table,
    find_outcome_editor,
)
lazy from rallymarshal_ui.games.death_rally.race.planner import PlannerPanel
lazy from rallymarshal_ui.games.death_rally.race.privacy_screen import open_privacy_screen
lazy from rallymarshal_ui.games.death_rally.race.privacy_screen_guard import SecretEntryGuard
lazy from rallymarshal_ui.games.death_rally.race.resume_import import (
    ClosePaidDialog,
    ResumeImportDialog,
)
lazy from rallymarshal_ui.games.death_rally.race.roller import RollerPanel
lazy from rallymarshal_ui.games.death_rally.race.screen import RallyScreen
lazy from rallymarshal_ui.games.death_rally.race.setup_dock import SetupPanel


def _is_rally_unsettled(session: CampaignSession) -> bool:
    event = session.current_event
    return event is not None and event.game == "death-rally" and event.state != EventState.SETTLED


_ACTIONS = (
    ActionSpec(MenuSection.EVENT_NEW, "New Death Rally…", lambda: NewRallyDialog, "Ctrl+N"),
    ActionSpec(MenuSection.EVENT_NEW, "Death Rally event editor…", lambda: EventEditor),
    ActionSpec(MenuSection.EVENT_NEW, "New duel…", lambda: NewDuelDialog),
    ActionSpec(MenuSection.EVENT_TOOLS, "Resume fight or duel…", lambda: ResumeFightDialog),
    ActionSpec(
        MenuSection.EVENT_STAGE, "What if…", lambda: WhatIfDialog, "F3", _is_rally_unsettled
    ),
    ActionSpec(
        MenuSection.EVENT_STAGE,
        "Set encounter…",
        lambda: EncounterDialog,
        is_enabled=_is_rally_unsettled,
    ),
    ActionSpec(
        MenuSection.EVENT_STAGE,
        "Adjust time…",
        lambda: AdjustTimeDialog,
        is_enabled=_is_rally_unsettled,
    ),
    ActionSpec(
        MenuSection.EVENT_STAGE,
        "Change seats…",
        lambda: SeatsDialog,
        is_enabled=_is_rally_unsettled,
    ),
    ActionSpec(
        MenuSection.EVENT_STAGE,
        "Withdraw car…",
        lambda: WithdrawDialog,
        is_enabled=_is_rally_unsettled,
    ),
    ActionSpec(
        MenuSection.EVENT_STAGE,
        "Reinstate car…",
        lambda: ReinstateDialog,
        is_enabled=_is_rally_unsettled,
    ),
    ActionSpec(
        MenuSection.EVENT_STAGE,
        "Break final tie…",
        lambda: BreakTieDialog,
        is_enabled=_is_rally_unsettled,
    ),
    ActionSpec(
        MenuSection.EVENT_TOOLS,
        "Resume imported rally…",
        lambda: ResumeImportDialog,
        is_enabled=_is_rally_unsettled,
    ),
    ActionSpec(
        MenuSection.EVENT_TOOLS,
        "Close imported rally as paid…",
        lambda: ClosePaidDialog,
        is_enabled=_is_rally_unsettled,
    ),
    ActionSpec(MenuSection.TEAMS_ROSTER, "Add team…", lambda: QuickEntryDialog, "Ctrl+T"),
    ActionSpec(MenuSection.TEAMS_ROSTER, "Generate team", lambda: generate_team, "Ctrl+Shift+T"),
    ActionSpec(
        MenuSection.TEAMS_ROSTER,
        "Generate referee-run team",
        lambda: generate_referee_team,
        "Ctrl+Shift+R",
    ),
    ActionSpec(MenuSection.TEAMS_ROSTER, "Opening balances…", lambda: OpeningBalancesDialog),
    ActionSpec(MenuSection.TEAMS_ROSTER, "Adjust cash or prestige…", lambda: AdjustDialog),
    ActionSpec(
        MenuSection.PROJECTOR_SECRET_ENTRY,
        "Enter secret speeds",
        lambda: open_privacy_screen,
        "F4",
        is_stage_open,
    ),
)

_DESIGNER_PAGE = PageSpec("designer", "Designer", lambda: DesignerPage, ("vehicles",))

PLUGIN = GameUiPlugin(
    title="Death Rally",
    credit="by Rodney Orpheus (Pyramid, 1999), for Car Wars by Steve Jackson Games",
    load_screen=lambda: RallyScreen,
    load_scenes=lambda: build_scene,
    load_new_event_dialog=lambda: NewRallyDialog,
    load_past_stage_table=lambda: build_past_stage_table,
    load_editor=lambda: find_outcome_editor,
    docks=(
        DockSpec("setup", "Stage setup", lambda: SetupPanel, "bottom"),
        DockSpec("odds", "Risk table", lambda: RiskTablePanel, "bottom"),
        DockSpec("roller", "Rolls", lambda: RollerPanel, "bottom"),
        DockSpec("encounter", "Encounter", lambda: EncounterPanel, "bottom"),
        DockSpec("planner", "Overtakes and fights", lambda: PlannerPanel, "bottom"),
        DockSpec("awards", "Awards", lambda: AwardsPanel, "bottom"),
        DockSpec("forecast", "Forecast", lambda: ForecastPanel, "top right"),
    ),
    actions=_ACTIONS,
    pages=(
        PageSpec("forecast", "Forecast", lambda: ForecastPage, ("odds", "forecast")),
        _DESIGNER_PAGE,
    ),
    team_tabs=(lambda: CrewTab, lambda: GarageTab, lambda: PitTab, lambda: LedgerTab),
    table_actions=(
        TableActionSpec("Use as Death Rally encounter table", lambda: set_encounter_table),
    ),
    session_hooks=(lambda: SecretEntryGuard.get_instance,),
    idle_loaders=(lambda: get_roll_distribution(), lambda: get_tracked_results),
    roster=RosterSpec(
        load_add_team_dialog=lambda: QuickEntryDialog,
        load_team_generator=lambda: generate_team,
        vehicle_page=_DESIGNER_PAGE,
        vehicle_hint="Build and buy cars in the Designer, or paste a stat line here with Ctrl+V.",
        load_status_formatter=lambda: format_team_status,
        load_liability_accounts=lambda: get_liability_accounts,
        load_kills_account=lambda: get_kills_account,
        load_death_dialog=lambda: create_death_dialog,
        load_revert_death_dialog=lambda: create_revert_death_dialog,
    ),
    load_pending_handler=lambda: handle_pending_item,
    load_forecast_source=lambda: Forecaster.get_instance,
    load_demo_factory=lambda: create_demo_campaign,
)
