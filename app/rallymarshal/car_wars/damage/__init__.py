"""The one damage resolver, for hazards, fights and typed hits."""
