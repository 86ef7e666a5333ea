"""Runs the lobby on the event loop: feeds it requests, alarms and pilots' orders, and does its I/O."""
