"""Death Race: projector scenes."""
