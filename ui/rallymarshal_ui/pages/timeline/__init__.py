"""The timeline page: past stages, corrections and log search."""
