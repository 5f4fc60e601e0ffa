"""Neon Burn: projector scenes."""
