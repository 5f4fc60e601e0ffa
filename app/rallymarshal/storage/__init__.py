"""The campaign file. No other package uses SQL."""
