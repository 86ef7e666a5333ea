"""Reinforcement-learning environments: thin faces on one batch of battles."""
