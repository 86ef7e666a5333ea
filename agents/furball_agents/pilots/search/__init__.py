"""A pilot that plays candidate orders forward in the real core, from what its seat can see."""
