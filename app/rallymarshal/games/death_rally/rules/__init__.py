"""Death Rally: pure rules."""
