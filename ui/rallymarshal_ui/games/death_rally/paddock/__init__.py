"""Death Rally: paddock tabs and dialogs."""
