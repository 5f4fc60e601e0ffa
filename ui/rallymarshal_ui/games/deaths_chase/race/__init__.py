"""Death's Chase: race screen, docks and dialogs."""
