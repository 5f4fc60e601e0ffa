"""The built-in games. The root package registers them when it is imported."""

from rallymarshal_ui.framework.registry import NESTED_UI_PLUGINS, UI_PLUGINS
lazy from rallymarshal_ui.games.death_race.plugin import PLUGIN as DEATH_RACE
lazy from rallymarshal_ui.games.death_rally.combat.plugin import PLUGIN as CAR_WARS_FIGHT
lazy from rallymarshal_ui.games.death_rally.plugin import PLUGIN as DEATH_RALLY
lazy from rallymarshal_ui.games.deaths_chase.plugin import PLUGIN as DEATHS_CHASE
lazy from rallymarshal_ui.games.neon_burn.plugin import PLUGIN as NEON_BURN


def register_builtin_games() -> None:
    UI_PLUGINS.register_loader("death-rally", lambda: DEATH_RALLY)
    UI_PLUGINS.register_loader("death-race", lambda: DEATH_RACE)
    UI_PLUGINS.register_loader("deaths-chase", lambda: DEATHS_CHASE)
    UI_PLUGINS.register_loader("neon-burn", lambda: NEON_BURN)
    NESTED_UI_PLUGINS.register_loader("car-wars-fight", lambda: CAR_WARS_FIGHT)
