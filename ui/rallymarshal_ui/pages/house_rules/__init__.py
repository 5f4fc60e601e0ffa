"""The house rules page."""
