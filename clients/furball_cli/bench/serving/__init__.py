"""Benchmarks of a real server process, driven over loopback from this one."""
