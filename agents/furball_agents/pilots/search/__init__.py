"""The `search` pilot: it plays candidate orders forward in the real rules, from what its seat can see."""
