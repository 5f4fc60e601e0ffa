"""The Death Rally plugin."""

from rallymarshal.games.plugin import GamePlugin
lazy from rallymarshal.games.death_rally.commands.adapter import ADAPTER
lazy from rallymarshal.games.death_rally.commands.tracked_fights.adapter import FIGHT_ADAPTER
lazy from rallymarshal.games.death_rally.exporters import export_types
lazy from rallymarshal.games.death_rally.exporters.layout import LAYOUT
lazy from rallymarshal.games.death_rally.importers import import_kinds
lazy from rallymarshal.games.death_rally.rules.accounts import ACCOUNT_KINDS

PLUGIN = GamePlugin(
    id="death-rally",
    load_adapter=lambda: ADAPTER,
    load_export_layout=lambda: LAYOUT,
    export_types={
        "slips": lambda: export_types.SPEED_SLIPS,
        "sheets": lambda: export_types.TEAM_SHEETS,
        "team": lambda: export_types.PRIVATE_TEAM_SHEETS,
        "enemies": lambda: export_types.ENEMY_SHEETS,
        "cards": lambda: export_types.FIGHT_CARDS,
        "fights": lambda: export_types.FIGHT_REPORTS,
        "roster": lambda: export_types.ROSTER,
    },
    importers={
        "results": lambda: import_kinds.RESULTS_IMPORTER,
        "roster": lambda: import_kinds.ROSTER_IMPORTER,
        "vehicle": lambda: import_kinds.VEHICLE_IMPORTER,
    },
    table_targets={"encounters": lambda: import_kinds.ENCOUNTER_TABLE},
    load_account_kinds=lambda: ACCOUNT_KINDS,
)
FIGHT_PLUGIN = GamePlugin(id="car-wars-fight", load_adapter=lambda: FIGHT_ADAPTER, is_nested=True)
