"""Replays: recording, reading, checking and converting. Only `verify` needs the rules."""
