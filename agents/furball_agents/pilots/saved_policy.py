# TEMPORARY
from furball_agents.pilots.neural.saved_policy import TRAINED_PATH as TRAINED_PATH
