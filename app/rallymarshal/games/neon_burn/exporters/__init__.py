"""Neon Burn: export layout."""
