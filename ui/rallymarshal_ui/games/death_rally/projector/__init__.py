"""Death Rally: projector scenes."""
