"""The season page."""
