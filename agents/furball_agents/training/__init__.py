"""`furball train`. Only `learner`, and `run` through it, import torch."""
