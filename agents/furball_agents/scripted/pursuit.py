# TEMPORARY
from furball_agents.pilots.scripted.pursuit import fly_pursuit as fly_pursuit
