# TEMPORARY
from furball_agents.sim.run_match import play_matches as play_matches
