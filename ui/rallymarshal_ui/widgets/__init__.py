"""Game-independent widgets."""
