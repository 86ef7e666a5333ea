"""All of a node's matches: it creates them, routes requests to them and ends them. It does no I/O."""
