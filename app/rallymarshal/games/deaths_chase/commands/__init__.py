"""Death's Chase: commands and queries."""
