"""Checking a scenario before it reaches the core, which makes no checks of its own."""
