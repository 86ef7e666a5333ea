"""TEMPORARY."""

from furball_cli.bench.server_process import BenchError

__all__ = ["BenchError"]
