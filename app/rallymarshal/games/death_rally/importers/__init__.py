"""Death Rally: importers."""
