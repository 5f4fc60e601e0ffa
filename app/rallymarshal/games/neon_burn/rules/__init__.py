"""Neon Burn: pure rules."""
