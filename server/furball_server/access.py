"""TEMPORARY."""

from furball_server.auth.tokens import AccessFile

__all__ = ["AccessFile"]
