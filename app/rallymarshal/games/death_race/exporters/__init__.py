"""Death Race: export layout."""
