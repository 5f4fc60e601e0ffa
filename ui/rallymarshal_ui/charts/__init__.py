"""Charts for the referee window and the projector."""
