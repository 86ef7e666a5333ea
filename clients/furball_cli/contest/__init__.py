"""`furball contest`, and `furball bot submit`."""
