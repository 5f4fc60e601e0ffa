"""Death Race: race screen, docks and dialogs."""
