"""Tournaments: who plays whom on which dice, the workers that play, and the folder that keeps it all."""
