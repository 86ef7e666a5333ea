"""The `champion-search` pilot: one turn of both sides' likely orders, solved as a matrix game."""
