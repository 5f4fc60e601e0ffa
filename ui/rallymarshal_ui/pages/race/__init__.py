"""The race page and the panels that every game shares."""
