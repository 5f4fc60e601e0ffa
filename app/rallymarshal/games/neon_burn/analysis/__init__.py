"""Neon Burn: odds and analysis."""
