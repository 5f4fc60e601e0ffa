"""The teams page, with careers and notes."""
