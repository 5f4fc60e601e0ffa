"""Alembic revisions of the campaign file."""
