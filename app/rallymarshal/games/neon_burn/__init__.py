"""Neon Burn: an antigravity race played with dice pools."""
