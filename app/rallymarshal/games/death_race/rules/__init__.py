"""Death Race: pure rules."""
