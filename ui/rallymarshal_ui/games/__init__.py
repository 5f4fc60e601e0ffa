"""One package for each game. Its `plugin.py` declares its `GameUiPlugin`."""
