"""Neon Burn: race screen, docks and dialogs."""
