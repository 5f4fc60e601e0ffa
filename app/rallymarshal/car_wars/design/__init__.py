"""Vehicle designs: their totals, limits, stat lines and generation."""
