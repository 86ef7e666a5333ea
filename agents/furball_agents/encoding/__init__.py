"""Observations, actions and rewards as compiled code. To change one is to make a new environment version."""
