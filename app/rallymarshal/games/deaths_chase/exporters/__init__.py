"""Death's Chase: export layout."""
