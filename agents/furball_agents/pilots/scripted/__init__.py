"""Built-in pilots written as compiled functions, which the batch kernel can fly without Python.

Each sees only its team's censored battle, and remembers nothing between turns.
"""
