from furball_agents.pilots.in_process import load_python_pilot as load_python_pilot  # TEMPORARY
