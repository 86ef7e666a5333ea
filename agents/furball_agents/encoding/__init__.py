"""How a neural network meets the game: observations, action masks, actions and rewards as numbers.

The environments, the trainer and the neural pilots all use these. To change a meaning is to make a new
version of the environment.
"""
