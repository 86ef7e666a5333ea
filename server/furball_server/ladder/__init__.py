"""Rated matches and their standings. docs/ladder.md gives the rules. Only `rater` has a thread."""
