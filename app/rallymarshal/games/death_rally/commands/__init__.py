"""Death Rally: commands and queries."""
