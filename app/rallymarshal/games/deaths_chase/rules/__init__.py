"""Death's Chase: pure rules."""
