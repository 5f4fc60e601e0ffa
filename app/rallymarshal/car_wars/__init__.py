"""Pure Car Wars rules: the parts catalog and vehicle designs."""
