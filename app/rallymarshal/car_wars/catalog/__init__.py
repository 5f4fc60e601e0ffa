"""The parts catalog."""
