"""Drivers, builders and assertions that several tests share."""
