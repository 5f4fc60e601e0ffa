"""The user interface of Neon Burn."""
