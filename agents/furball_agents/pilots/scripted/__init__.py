"""Built-in pilots as compiled code. Each sees only a censored battle and remembers nothing between turns."""
