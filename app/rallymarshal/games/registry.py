"""The built-in games. The root package registers them when it is imported."""

from rallymarshal.games.death_race.plugin import PLUGIN as DEATH_RACE
from rallymarshal.games.death_rally.plugin import FIGHT_PLUGIN as CAR_WARS_FIGHT
from rallymarshal.games.death_rally.plugin import PLUGIN as DEATH_RALLY
from rallymarshal.games.deaths_chase.plugin import PLUGIN as DEATHS_CHASE
from rallymarshal.games.neon_burn.plugin import PLUGIN as NEON_BURN
from rallymarshal.games.plugin import register_game


def register_builtin_games() -> None:
    for plugin in (DEATH_RALLY, DEATH_RACE, DEATHS_CHASE, NEON_BURN, CAR_WARS_FIGHT):
        register_game(plugin)
