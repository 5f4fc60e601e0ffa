"""The combat tracker for Car Wars fights."""
