"""The built-in pilots, their registry, and the specs that name any pilot."""
