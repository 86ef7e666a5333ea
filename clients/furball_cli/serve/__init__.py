"""The commands for hosts: `serve`, `token` and `backup`."""
