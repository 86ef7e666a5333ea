"""Debriefs and hints, which other processes work out so that they take no time from the matches."""
