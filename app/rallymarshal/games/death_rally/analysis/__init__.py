"""Death Rally: odds and analysis."""
