"""A state machine over every command, and what must hold whatever it does."""
