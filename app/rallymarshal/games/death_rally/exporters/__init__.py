"""Death Rally: export layouts and printouts."""
