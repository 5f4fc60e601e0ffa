"""Export formats. Games add layouts and export types through `extensions`."""
