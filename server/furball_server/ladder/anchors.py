"""The built-in pilots' fixed ratings, which give the ladder its scale. See docs/reference/ratings.md."""

ANCHORS = {"trained": 1827.0, "search": 1670.0, "tactician": 1547.0, "pursuit": 1382.0, "random": 374.0}
