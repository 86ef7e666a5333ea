"""Pilots that run as processes of their own, and the referee of their games."""
