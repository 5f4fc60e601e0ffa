"""The backup, check and recovery dialogs."""
