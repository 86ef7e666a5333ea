"""Debriefs and hints, which another process works out so that they take no time from the matches."""
