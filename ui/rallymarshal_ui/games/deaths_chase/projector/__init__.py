"""Death's Chase: projector scenes."""
