"""Neon Burn: commands and queries."""
