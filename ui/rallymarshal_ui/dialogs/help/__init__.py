"""The manual, the command palette and the About dialog."""
