"""Colours, fonts and painting."""
