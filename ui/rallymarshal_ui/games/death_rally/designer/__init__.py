"""The Designer page, where vehicles are designed, bought and refitted."""
