"""A pilot that uses the whole game, weighing every safe turn and speed against the enemy's likely move."""
