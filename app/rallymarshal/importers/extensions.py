"""What game plugins register with the importers. Importing this module loads no importer."""

from rallymarshal.core.registry import Registry
lazy from rallymarshal.importers.import_kinds import Importer, TableTarget

GAME_IMPORTERS: Registry[Importer] = Registry()
"""By the kind argument of `rally-marshal import`."""

TABLE_TARGETS: Registry[TableTarget] = Registry()
"""By the name of the boolean import option that selects the target."""
