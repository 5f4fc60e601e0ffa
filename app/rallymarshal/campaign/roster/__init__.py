"""Teams, characters, entrants and careers."""
