"""The reinforcement-learning environments: Gymnasium's single and vector forms, and PettingZoo's."""
