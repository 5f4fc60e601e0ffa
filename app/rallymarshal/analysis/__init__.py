"""Game-independent analysis: simulation and random table odds."""
