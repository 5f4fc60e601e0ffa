"""Death Race: commands and queries."""
