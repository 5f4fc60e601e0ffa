"""Backup scheduling and integrity checks."""
