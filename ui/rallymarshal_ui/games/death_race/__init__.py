"""The user interface of Death Race."""
