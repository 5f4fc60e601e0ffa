"""A campaign's rule versions, house rules, random tables and seeds."""
