"""The HTTP side of the port: the browser client's files, replays, health and metrics."""
