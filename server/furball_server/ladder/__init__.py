"""The ladder's results, ratings and pairing. docs/play/ladder.md gives its rules."""
