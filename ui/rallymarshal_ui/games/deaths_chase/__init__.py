"""The user interface of Death's Chase."""
