"""TEMPORARY."""

from tests.server.caddy import two_nodes

__all__ = ["two_nodes"]
