"""Corrections to past stages."""
