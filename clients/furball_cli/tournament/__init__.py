"""The commands for contests: `tournament`, `compare` and `bot`."""
