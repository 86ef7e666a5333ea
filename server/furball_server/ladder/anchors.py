"""The built-in pilots' fixed ratings, which give the ladder its scale. docs/ladder.md has the method."""

ANCHORS = {"random": 1000.0, "pursuit": 1300.0, "tactician": 1500.0, "trained": 1600.0, "search": 1650.0}
