"""The `tactician` pilot: it scores every safe turn and speed against the enemy's likely move."""
