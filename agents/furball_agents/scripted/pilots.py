# TEMPORARY
from furball_agents.pilots.scripted.pilots import PursuitPilot as PursuitPilot
from furball_agents.pilots.scripted.pilots import RandomPilot as RandomPilot
