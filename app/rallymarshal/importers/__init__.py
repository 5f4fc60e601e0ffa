"""Import formats. Games add importers through `extensions`."""
