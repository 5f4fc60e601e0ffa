"""Death's Chase: odds and analysis."""
