"""Rated matches and their standings. docs/play/ladder.md gives the rules. Only `rater` has a thread."""
