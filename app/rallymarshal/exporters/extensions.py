"""What game plugins register with the exporters. Importing this module loads no exporter."""

from typing import Any

from rallymarshal.core.registry import Registry
lazy from rallymarshal.exporters.export_types import ExportType
lazy from rallymarshal.exporters.layouts import ExportLayout

EXPORT_LAYOUTS: Registry[ExportLayout[Any]] = Registry()
"""By game id. Each game has its own result type, and may have no layout."""

GAME_EXPORT_TYPES: Registry[ExportType] = Registry()
"""By the value of `export --what`."""
