"""Scenarios: the data model, loading from TOML, and the checks that keep bad input from the rules."""
