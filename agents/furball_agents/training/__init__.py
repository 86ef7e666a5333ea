"""`furball train`: PPO against a league of opponents. Only `ppo`, and `run` through it, import torch."""
