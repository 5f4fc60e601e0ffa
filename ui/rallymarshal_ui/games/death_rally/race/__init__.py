"""Death Rally: race screen, docks and dialogs."""
