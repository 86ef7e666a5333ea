"""Killing a server again and again, and holding it to all that it told its players."""
