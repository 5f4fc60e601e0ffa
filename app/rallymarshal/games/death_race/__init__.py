"""Death Race: a scoring road race for Dark Future."""
