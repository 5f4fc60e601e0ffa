"""The state and commands of a stage in any game."""
