"""Events, their entrants and their prizes."""
