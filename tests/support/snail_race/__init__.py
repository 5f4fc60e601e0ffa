"""Snail Race, a minimal third-party game. Each heat, every snail advances by one die roll."""
