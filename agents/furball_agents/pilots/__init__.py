"""The built-in pilots, and loading any pilot from its spec."""
